#include "fake.h"
#include "render/full.h"
#include "render/line.h"
#include "render/notation.h"
#include "render/repr.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *full(struct tensor *tensor, struct print_options options) {
  struct text text = text_create(request->arena);
  struct item item = item_from_tensor(tensor);
  full_render(request, &item, repr_render, NULL, &options, &text);
  full_truncate(&text, &options);
  return text.data;
}

static const char *line(struct tensor *tensor) {
  struct item item = item_from_tensor(tensor);
  struct print_options options = default_options();
  return line_render(request, &item, &options, ONE_LINE_WIDTH);
}

START_TEST(only_the_shown_elements_are_read) {
  const char *text = full(RAMP(400, 500), default_options());
  assert_contains(text, "[1.9950e+05, 1.9950e+05, 1.9950e+05,  ..., 2.0000e+05,");
  /* Six rows, two edges, and each edge may straddle two cache lines. */
  ck_assert_uint_le(fake.bytes_read, UINT64_C(6) * 2 * 2 * CACHE_LINE_BYTES);
}
END_TEST

START_TEST(negative_strides_are_followed) {
  struct tensor *tensor = RAMP(3);
  tensor->place.direct = (struct affine){8, {-4}};
  ck_assert_str_eq(full(tensor, default_options()), "tensor([2., 1., 0.])");
}
END_TEST

START_TEST(one_unreadable_element_hides_them_all) {
  struct tensor *tensor = tensor_over(request, dtype_named("int8"), test_program->memory,
                                      FAKE_BASE + FAKE_SIZE - 2, 1, &(int64_t){3});
  const char *text = full(tensor, default_options());
  assert_contains(text, "\n<invalid: cannot read 0x");
  ck_assert_ptr_null(strstr(text, "tensor("));
  assert_contains(line(tensor), "int8[3] cpu <invalid");
}
END_TEST

START_TEST(every_cap_ends_between_numbers) {
  struct tensor *tensor = RAMP(1);
  *(float *)fake_at(tensor->data) = 12345;
  tensor->rank = RANK_LIMIT;
  for (int d = 0; d < RANK_LIMIT; d++) {
    tensor->sizes[d] = d % 2 ? 5 : 1;
    tensor->place.direct.strides[d] = 0;
  }
  struct print_options options = default_options();
  for (options.max_output = 256; options.max_output < 700; options.max_output++) {
    const char *text = full(tensor, options), *notice = strstr(text, "\n... truncated");
    ck_assert_ptr_nonnull(notice);
    ck_assert_uint_le((uint64_t)(notice - text), options.max_output);
    ck_assert_ptr_nonnull(strchr(", \n[", notice[-1]));
  }
}
END_TEST

START_TEST(a_line_fits_whatever_the_rank_and_values) {
  struct tensor *tensor = tensor_over(request, dtype_named("complex128"), test_program->memory,
                                      fake_put((double[]){-1e-300, -1e300}, 16), 0, NULL);
  for (; tensor->rank <= RANK_LIMIT; tensor->rank++) {
    const char *text = line(tensor);
    ck_assert_uint_le(strlen(text), ONE_LINE_WIDTH);
    assert_contains(text, "-1.0000e-300-1.0000e+300j");
    if (tensor->rank == RANK_LIMIT)
      break;
    tensor->sizes[tensor->rank] = 1000000;
  }
}
END_TEST

START_TEST(an_interrupt_is_never_turned_into_a_reason) {
  struct tensor *tensor = RAMP(3);
  fake.interrupt = true;
  full(tensor, default_options());
  ck_assert_int_eq(request->error.kind, ERROR_INTERRUPTED);
}
END_TEST

START_TEST(numbers_are_spelled_as_printf_spells_them) {
  struct text text = text_create(request->arena);
  for (int round = 0; round < 300000; round++) {
    /* Few bits make ties and carries common. */
    double value = (float)ldexp((double)(random_below(1 << (round % 2 ? 25 : 9)) - 200),
                                (int)random_below(70) - 55);
    struct notation notation = {NUMBER_REAL, (int)random_below(13),
                                .real.style = round % 3 ? SCIENTIFIC : FIXED};
    char expected[64];
    snprintf(expected, sizeof expected, round % 3 ? "%.*e" : "%.*f", notation.precision, value);
    text_cut(&text, 0);
    notation_write(&notation, (union number){.real = value}, false, &text);
    if (strcmp(text.data, expected) != 0)
      ck_abort_msg("%s should be %s", text.data, expected);
  }
}
END_TEST

void add_render_tests(TCase *tests) {
  tcase_add_test(tests, numbers_are_spelled_as_printf_spells_them);
  tcase_add_test(tests, only_the_shown_elements_are_read);
  tcase_add_test(tests, negative_strides_are_followed);
  tcase_add_test(tests, one_unreadable_element_hides_them_all);
  tcase_add_test(tests, every_cap_ends_between_numbers);
  tcase_add_test(tests, a_line_fits_whatever_the_rank_and_values);
  tcase_add_test(tests, an_interrupt_is_never_turned_into_a_reason);
}
