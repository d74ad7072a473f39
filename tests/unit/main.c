#include "adapters/registry.h"
#include "base/numbers.h"
#include "fake.h"

#include <locale.h>
#include <string.h>

struct target *target;

static void set_up(void) {
  static struct target storage;
  static jmp_buf unused;
  struct tl_host host = fake_host();
  memset(&fake, 0, sizeof fake);
  target_init(target = &storage, &host, &unused);
  target_begin_request(target);
}

static void tear_down(void) {
  registry_destroy(target->registry);
  target_deinit(target);
}

int main(void) {
  static const struct {
    const char *name;
    void (*add)(TCase *);
  } FILES[] = {{"numbers", add_number_tests}, {"render", add_render_tests},
               {"views", add_view_tests},     {"analysis", add_analysis_tests},
               {"cores", add_core_tests},     {"layouts", add_layout_tests},
               {"torch", add_torch_tests},    {"commands", add_command_tests}};
  setlocale(LC_CTYPE, "C.UTF-8"); /* as in a session */
  Suite *suite = suite_create("tensorloupe");
  for (size_t i = 0; i < COUNT_OF(FILES); i++) {
    TCase *tests = tcase_create(FILES[i].name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 120);
    FILES[i].add(tests);
    suite_add_tcase(suite, tests);
  }
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failed != 0;
}
