#include "analysis/order.h"
#include "base/numbers.h"
#include "fake.h"
#include "tensor/blocks.h"
#include "tensor/elements.h"

/* Null if the index is refused, or if its brackets end early and make some other expression. */
static const struct tensor *subscript(const struct tensor *tensor, const char *index) {
  struct operand result;
  fake.tensor = tensor_copy(request, tensor);
  if (!fake_evaluate(arena_format(request->arena, "t[%s]", index), &result))
    return NULL;
  bool is_tensor = result.kind == OPERAND_ITEM && result.item.kind == ITEM_TENSOR;
  return is_tensor ? result.item.tensor : NULL;
}

/* Over a ramp, so that each element's value is its place. Strides may be zero or negative. */
static const struct tensor *random_view(const struct tensor *ramp) {
  static const int64_t STRIDES[] = {0, 1, 1, 2, 3, 7, 40, 300, 5000, -1, -9, -700};
  struct tensor *view = tensor_copy(request, ramp);
  view->rank = (int)random_below(5);
  view->place.direct.offset = 4L * 30000;
  for (int d = 0; d < view->rank; d++) {
    view->sizes[d] = 1 + random_below(8);
    view->place.direct.strides[d] = 4 * STRIDES[random_below(COUNT_OF(STRIDES))];
  }
  static const char *const INDICES[] = {"...", "..., [0, -1, 0]", ":, [[0], [-1]]",
                                        "[-1, 0], None, [0]"};
  return view->rank < 2 ? view : subscript(view, INDICES[random_below(COUNT_OF(INDICES))]);
}

static float expected_at(const struct tensor *view, int64_t position) {
  int64_t index[RANK_LIMIT];
  elements_index_of(view, position, index);
  return (float)mapping_at(&view->place, index, view->rank) / 4;
}

START_TEST(blocks_cover_any_view_in_row_major_order) {
  const struct tensor *ramp = RAMP(200000);
  for (int round = 0; round < 600; round++) {
    const struct tensor *view = random_view(ramp);
    struct partition partition = partition_create(view, 1 + random_below(200));
    float *values = blocks_buffer(request->arena, &partition, view);
    int64_t position = 0, wrong = 0;
    for (int64_t number = 0; number < partition.count; number++) {
      struct block block;
      partition_block(&partition, number, &block);
      wrong += block.first != position || !blocks_read(request, view, &block, values);
      for (int64_t i = 0; i < block.count; i++)
        wrong += values[i] != expected_at(view, position++);
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_eq(position, tensor_count(view));
  }
}
END_TEST

START_TEST(storage_order_keeps_track_of_every_index) {
  const struct tensor *ramp = RAMP(200000);
  for (int round = 0; round < 300; round++) {
    const struct tensor *view = random_view(ramp);
    const struct order *order = order_create(request, view, NULL);
    int64_t count = tensor_count(order->inputs[0]), first = random_below(count), wrong = 0;
    int64_t *positions = ARENA_NEW(request->arena, int64_t, (size_t)count);
    ck_assert_int_eq(count * order->repeats, tensor_count(view));
    walk_positions(&order->stored, first, count - first, positions);
    for (int64_t i = first; i < count; i++)
      wrong += expected_at(order->inputs[0], i) != expected_at(view, positions[i - first]);
    ck_assert_int_eq(wrong, 0);
  }
}
END_TEST

START_TEST(a_slice_of_a_huge_tensor_reads_only_the_slice) {
  /* 100 GB, of which only the start exists. */
  struct tensor *huge = tensor_over(request, dtype_named("float32"), test_program->memory,
                                    RAMP(100)->data, 2, (int64_t[]){250000, 100000});
  union number numbers[2];
  ck_assert(elements_read_flat(request, subscript(huge, "0, [7, 70]"), 0, 2, numbers));
  ck_assert(numbers[0].real == 7 && numbers[1].real == 70);
  ck_assert_uint_le(fake.bytes_read, UINT64_C(2) * CACHE_LINE_BYTES);
}
END_TEST

START_TEST(random_index_text_is_refused_or_stays_inside) {
  static const char *const PIECES[] = {"0",
                                       "1",
                                       "-1",
                                       "9",
                                       ":",
                                       "::",
                                       ",",
                                       ", ",
                                       "[",
                                       "]",
                                       "(",
                                       ")",
                                       "...",
                                       "None",
                                       "True",
                                       "False",
                                       "[0]",
                                       "[]",
                                       "9223372036854775807",
                                       "-"};
  const struct tensor ramp = *RAMP(2, 3, 4);
  int accepted = 0;
  for (int round = 0; round < 20000; round++) {
    next_request();
    char *text = "";
    for (int64_t n = 1 + random_below(7); n > 0; n--)
      text = arena_format(request->arena, "%s%s", text, PIECES[random_below(COUNT_OF(PIECES))]);
    const struct tensor *view = subscript(&ramp, text);
    for (int64_t i = 0; view && i < tensor_count(view); i++)
      if (expected_at(view, i) < 0 || expected_at(view, i) >= 24)
        ck_abort_msg("[%s] leaves the tensor", text);
    accepted += view != NULL;
  }
  ck_assert_int_gt(accepted, 500);
}
END_TEST

void add_view_tests(TCase *tests) {
  tcase_add_test(tests, blocks_cover_any_view_in_row_major_order);
  tcase_add_test(tests, storage_order_keeps_track_of_every_index);
  tcase_add_test(tests, a_slice_of_a_huge_tensor_reads_only_the_slice);
  tcase_add_test(tests, random_index_text_is_refused_or_stays_inside);
}
