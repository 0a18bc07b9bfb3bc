"""`farcheck trust`: measures whether the checker and the property checks would notice a fault."""
