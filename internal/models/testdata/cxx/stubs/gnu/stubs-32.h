// Lets the C library's headers be read for a 32-bit target that is not installed.
