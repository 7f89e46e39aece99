"""The benchmark on real applications. It is not part of the installed package."""
