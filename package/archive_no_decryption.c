/* libarchive's zip reader refers to two tables of functions for decrypting, which would bring
 * OpenSSL into the portable wheel. It uses them only once it has been given a passphrase, and it
 * never is. Defining their names here keeps the real ones out. */
void (*const no_cryptor)(void) __asm__("__archive_cryptor") = 0;
void (*const no_hmac)(void) __asm__("__archive_hmac") = 0;
