"""The command line: parse, call, show. Numerical libraries load inside the commands."""
