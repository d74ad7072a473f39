#include "adapters/onnxruntime/value.h"

#include "adapters/onnxruntime/dense.h"
#include "adapters/onnxruntime/element_type.h"
#include "adapters/raw.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/memory.h"
#include "program/rtti.h"

#include <inttypes.h>

static const char CLASS_OF_ANY_TYPE[] = "onnxruntime::DataTypeImpl";
static const char CLASS_OF_TENSOR_TYPE[] = "onnxruntime::TensorTypeBase";
static const char CLASS_OF_SEQUENCE_TYPE[] = "onnxruntime::SequenceTensorTypeBase";

/* An OrtValue: a std::shared_ptr<void>, and a pointer to an object that says what that holds. */
struct stored_value {
  uint64_t contents;
  uint64_t control_block;
  uint64_t type;
};

/* An onnxruntime::TensorSeq: its element type, and a std::vector of OrtValue. */
struct stored_sequence {
  uint64_t element_type;
  uint64_t first, end, end_of_capacity;
};

/* An OrtValue that has passed every check. */
struct live_value {
  uint64_t contents;                         /* 0 if it is not allocated */
  const struct class_info *type;             /* null if it has never been given any */
  const struct onnxruntime_release *release; /* likewise */
};

/* libstdc++'s control blocks, for the two kinds of deleter that an OrtValue takes. */
enum { USE_COUNT_AT = 8 };
static const struct {
  const char *class_start;
  uint64_t pointer_at;
} CONTROL_BLOCKS[] = {
    {.class_start = "std::_Sp_counted_deleter<void*, void (*)(void*),", .pointer_at = 24},
    {.class_start = "std::_Sp_counted_deleter<void*, std::function<void (void*)>,",
     .pointer_at = 48},
};

/* Freeing a value leaves its type in place, so only the control block tells that it is live. */
static bool owns_its_contents(struct program *program, struct stored_value value) {
  if (!value.control_block)
    return !value.contents;
  struct attempt attempt = attempt_begin(program->request);
  const char *name = class_name(rtti_class_of(program, value.control_block));
  if (!attempt_end(attempt, ERRORS_OF_A_WILD_POINTER))
    return false;
  int32_t use_count =
      (int32_t)memory_unsigned(program, value.control_block + USE_COUNT_AT, sizeof use_count);
  for (size_t i = 0; i < COUNT_OF(CONTROL_BLOCKS); i++)
    if (string_starts_with(name, CONTROL_BLOCKS[i].class_start))
      return use_count > 0 &&
             memory_word(program, value.control_block + CONTROL_BLOCKS[i].pointer_at) ==
                 value.contents;
  return false;
}

/* Returns whether there is a live value at `address`. If not, sets the request's error. */
static bool read_live_value(struct program *program, uint64_t address, struct live_value *live) {
  struct request *request = program->request;
  struct stored_value stored;
  *live = (struct live_value){0};
  if (!memory_read(program, address, &stored, sizeof stored))
    return false;
  if (!stored.contents && !stored.control_block && !stored.type)
    return true;
  if (!rtti_is_a(program, stored.type, CLASS_OF_ANY_TYPE))
    return request_fail(request, ERROR_INVALID, "0x%" PRIx64 " is not a live OrtValue", address);
  live->contents = stored.contents;
  live->type = rtti_class_of(program, stored.type);
  live->release = onnxruntime_release_at(program, live->type->vtable);
  if (!owns_its_contents(program, stored))
    error_set(&request->error, ERROR_INVALID,
              "the OrtValue at 0x%" PRIx64 " has been released or overwritten", address);
  return request_ok(request);
}

static struct item item_with_reason(struct program *program, const char *reason) {
  return item_from_tensor(tensor_with_reason(program->request, reason));
}

/* For when the request has an error, which item_read will turn into the reason. */
static struct item failed_item(struct program *program) {
  return item_with_reason(program, NULL);
}

/* It takes only a tensor, so a damaged sequence cannot lead back to itself. */
static struct item read_sequence_element(struct program *program, struct value value) {
  struct live_value live;
  if (!read_live_value(program, value.address, &live))
    return failed_item(program);
  if (!live.contents || !class_is_a(live.type, CLASS_OF_TENSOR_TYPE)) {
    error_set(&program->request->error, ERROR_INVALID, "a sequence's element is not a tensor");
    return failed_item(program);
  }
  return item_from_tensor(onnxruntime_read_dense(program, live.release, live.contents));
}

static struct item read_sequence(struct program *program, uint64_t address) {
  struct stored_sequence stored;
  memory_read(program, address, &stored, sizeof stored);
  uint64_t bytes = stored.end - stored.first;
  bool is_vector = stored.first <= stored.end && stored.end <= stored.end_of_capacity &&
                   bytes % sizeof(struct stored_value) == 0;
  /* An operator gives its output an element type only after the output exists. */
  bool is_typed_if_needed = (!stored.element_type && bytes == 0) ||
                            onnxruntime_is_element_type(program, stored.element_type);
  if (!is_vector || !is_typed_if_needed)
    error_set(&program->request->error, ERROR_INVALID, "0x%" PRIx64 " is not a sequence of tensors",
              address);
  return item_from_sequence(program, (struct sequence){.first = stored.first,
                                                       .step = sizeof(struct stored_value),
                                                       .count = bytes / sizeof(struct stored_value),
                                                       .read_element = read_sequence_element});
}

static const char *describe_unread_kind(const struct class_info *type) {
  if (class_is_a(type, "onnxruntime::SparseTensorTypeBase"))
    return "a sparse tensor";
  if (string_starts_with(class_name(type), "onnxruntime::MapType<"))
    return "a map";
  if (string_starts_with(class_name(type), "onnxruntime::SequenceType<std::vector<std::map<"))
    return "a sequence of maps";
  return class_name(type);
}

static struct item read_value(struct program *program, uint64_t address) {
  struct live_value live;
  if (!read_live_value(program, address, &live))
    return failed_item(program);
  if (!live.contents)
    return item_with_reason(program, "<no data: the value is not allocated>");
  if (class_is_a(live.type, CLASS_OF_TENSOR_TYPE))
    return item_from_tensor(onnxruntime_read_dense(program, live.release, live.contents));
  if (class_is_a(live.type, CLASS_OF_SEQUENCE_TYPE))
    return read_sequence(program, live.contents);
  return item_with_reason(program, arena_format(program->request->arena, "<opaque: %.200s>",
                                                describe_unread_kind(live.type)));
}

bool onnxruntime_is_value(struct program *program, uint64_t address) {
  struct attempt attempt = attempt_begin(program->request);
  uint64_t type = memory_word(program, address + offsetof(struct stored_value, type));
  bool has_type = rtti_is_a(program, type, CLASS_OF_ANY_TYPE);
  return attempt_end(attempt, ERRORS_OF_MEMORY) && has_type;
}

struct item onnxruntime_item_value(struct program *program, struct value value) {
  uint64_t address = value_require_address(program, value);
  if (!address)
    return item_with_reason(program, "<null>");
  return read_value(program, address);
}

struct item onnxruntime_item_handle(struct program *program, struct value value) {
  uint64_t address = value_word(program, value);
  if (!address)
    return item_with_reason(program, "<null: the handle is empty, or was moved from>");
  return read_value(program, address);
}

struct item onnxruntime_item_handles(struct program *program, struct value value) {
  struct span span;
  if (!value_span(program, value, &span))
    return raw_fail_for_members(program, value.type);
  if (span.bytes % sizeof(uint64_t) != 0)
    error_set(&program->request->error, ERROR_INVALID, "a vector of %" PRIu64 " bytes", span.bytes);
  return item_from_sequence(program, (struct sequence){.space = span.first.space,
                                                       .first = span.first.address,
                                                       .step = sizeof(uint64_t),
                                                       .count = span.bytes / sizeof(uint64_t),
                                                       .read_element = onnxruntime_item_handle});
}
