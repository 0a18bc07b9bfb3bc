"""Networks beyond the plain perceptron: with convolutions, normalisation, pooling and residual sums."""
