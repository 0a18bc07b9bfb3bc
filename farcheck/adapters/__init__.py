"""Other libraries, behind the protocol of `farcheck verify --implementation`."""
