"""The search for a proof of a formula about real numbers.

It only proposes steps, and the kernel checks each one. A fault here can lose a proof, but cannot make a wrong
one.
"""
