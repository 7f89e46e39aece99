"""Skills learned on one release of an application, and carried over to a redesigned one."""
