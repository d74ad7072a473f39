#include "base/numbers.h"
#include "fake.h"
#include "program/lifecycle.h"

#include <locale.h>
#include <string.h>

struct program *test_program = &(struct program){0};
struct request *request = &(struct request){0};
static jmp_buf out_of_memory; /* no test runs out */

void next_request(void) {
  request_end(request);
  request_begin(request, NULL, &out_of_memory);
  program_join_request(test_program, request);
}

static void set_up(void) {
  struct tl_host host = fake_host();
  memset(&fake, 0, sizeof fake);
  program_init(test_program, &host, &out_of_memory);
  next_request();
}

static void tear_down(void) {
  request_end(request);
  program_deinit(test_program);
}

int main(void) {
  static const struct {
    const char *name;
    void (*add)(TCase *);
  } FILES[] = {
      {"numbers", add_number_tests},      {"render", add_render_tests},
      {"views", add_view_tests},          {"analysis", add_analysis_tests},
      {"scans", add_scan_tests},          {"packings", add_packing_tests},
      {"cores", add_core_tests},          {"layouts", add_layout_tests},
      {"torch", add_torch_tests},         {"commands", add_command_tests},
      {"requests", add_request_tests},    {"json", add_json_tests},
      {"spaces", add_space_tests},        {"expressions", add_expression_tests},
      {"sweep", add_sweep_tests},         {"census", add_census_tests},
      {"unwinding", add_unwinding_tests}, {"machine code", add_machine_code_tests},
      {"aarch64", add_aarch64_tests},
  };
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
