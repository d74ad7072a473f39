/* libarchive converts the names in a .npz file to the locale's character set, and drops one that
 * does not fit. An old system has no C.UTF-8 to give it. So the portable wheel links its own copy
 * with --wrap=nl_langinfo, and that copy is told UTF-8 everywhere. */
#include <langinfo.h>

char *langinfo_of_libc(nl_item item) __asm__("__real_nl_langinfo");
char *langinfo_for_archives(nl_item item) __asm__("__wrap_nl_langinfo");

char *langinfo_for_archives(nl_item item) {
  static char utf8[] = "UTF-8";
  return item == CODESET ? utf8 : langinfo_of_libc(item);
}
