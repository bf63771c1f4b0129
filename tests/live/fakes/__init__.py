"""Stand-ins for the services, on loopback. They follow the services' documentation, not recorded traffic."""
