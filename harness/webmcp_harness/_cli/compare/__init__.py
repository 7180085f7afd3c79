"""The input parsing, recording and output of `compare`."""
