#include "base/numbers.h"
#include "fake.h"

#include <string.h>

static const char *const REFUSED[][2] = {
    {"print 9223372036854775807 + 1", "overflows"},
    {"print (-9223372036854775807 - 1) / -1", "overflows"},
    {"print 1 +", "missing"},
    {"print (1]", "do not match"},
    {"print x <<= 1", "would change"},
    {"config max-output 1T", "takes a whole number"},
    {"config precision 2.5", "takes a whole number"},
    {"config sci-mode maybe", "takes auto|on|off"},
    {"info 1 --json 2", "options go after"},
    {"layout now", "usage"},
};

static const char *run(struct tl_session *session, const char *line, enum tl_status expected) {
  const char *text;
  ck_assert_int_eq(tl_run(session, line, &text), expected);
  return text;
}

static struct tl_session *new_session(void) {
  struct tl_host host = fake_host();
  return tl_session_create(&host);
}

START_TEST(a_mistake_names_its_cause) {
  struct tl_session *session = new_session();
  const char *message = run(session, REFUSED[_i][0], TL_FAILED);
  assert_contains(message, REFUSED[_i][1]);
  tl_session_destroy(session);
}
END_TEST

START_TEST(settings_take_the_spellings_people_type) {
  struct tl_session *session = new_session();
  run(session, "  config   sci_mode = True ", TL_OK);
  run(session, "conf max-output 1MiB", TL_OK);
  run(session, "config profile short", TL_OK);
  run(session, "config threshold 1e4", TL_OK);
  ck_assert_str_eq(
      run(session, "config --json", TL_OK),
      "{\"precision\":2,\"threshold\":10000,\"edgeitems\":2,\"linewidth\":80,\"sci-mode\":\"on\","
      "\"profile\":\"short\",\"max-output\":1048576,\"full\":\"on\",\"threads\":0,\"gpu-core\":"
      "\"none\",\"gpu-live\":\"off\"}");
  tl_session_destroy(session);
}
END_TEST

START_TEST(a_host_from_an_older_release_has_fewer_callbacks) {
  struct tl_host host = fake_host();
  host.size = offsetof(struct tl_host, describe_module);
  struct tl_session *session = tl_session_create(&host);
  assert_contains(run(session, "print 0x10000", TL_OK), "<invalid");
  ck_assert_uint_eq(fake.bytes_read, 0);
  tl_session_destroy(session);
}
END_TEST

START_TEST(long_and_deep_lines_are_bounded) {
  struct tl_session *session = new_session();
  char line[8192] = "print ";
  for (const char *repeated = "(*-["; *repeated; repeated++) {
    memset(line + 6, *repeated, 4000);
    run(session, line, TL_FAILED);
  }
  memset(line + 6, 'x', 8000);
  const char *message = run(session, line, TL_FAILED);
  assert_contains(message, "over the limit");
  tl_session_destroy(session);
}
END_TEST

void add_command_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_mistake_names_its_cause, 0, COUNT_OF(REFUSED));
  tcase_add_test(tests, settings_take_the_spellings_people_type);
  tcase_add_test(tests, a_host_from_an_older_release_has_fewer_callbacks);
  tcase_add_test(tests, long_and_deep_lines_are_bounded);
}
