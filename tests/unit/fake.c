#include "fake.h"

#include "adapters/registry.h"
#include "command/options.h"
#include "expr/evaluate.h"
#include "memory/process_space.h"

#include <string.h>
#include <unistd.h>

struct fake fake;

static void identify(struct tl_call *call, struct tl_target *identity) {
  identity->kind = TL_TARGET_REMOTE;
  call->status = TL_OK;
}

static bool is_mapped(uint64_t address, uint64_t size) {
  return address - FAKE_BASE < FAKE_SIZE && size <= FAKE_SIZE - (address - FAKE_BASE);
}

static void read_memory(struct tl_call *call, uint64_t address, void *buffer, uint64_t size) {
  struct fake *self = call->context;
  if (self->interrupt)
    return;
  self->bytes_read += size;
  call->status = is_mapped(address, size) ? TL_OK : TL_FAILED;
  if (call->status == TL_OK)
    memcpy(buffer, self->memory + (address - FAKE_BASE), size);
}

static void check_readable(struct tl_call *call, uint64_t address) {
  call->status = is_mapped(address, 1) ? TL_OK : TL_FAILED;
}

static void describe_region(struct tl_call *call, uint32_t index, struct tl_region *region) {
  *region = (struct tl_region){.start = FAKE_BASE, .end = FAKE_BASE + FAKE_SIZE, .writable = true};
  call->status = index == 0 ? TL_OK : TL_FAILED;
}

struct tl_host fake_host(void) {
  return (struct tl_host){.size = sizeof(struct tl_host),
                          .context = &fake,
                          .identify = identify,
                          .read_memory = read_memory,
                          .check_readable = check_readable,
                          .describe_region = describe_region};
}

struct space *own_memory(void) {
  return process_space_create(&test_program->lasting, getpid(), NULL);
}

static bool resolve_tensor(const struct scope *scope, const char *name, struct operand *operand) {
  (void)scope;
  if (!string_equals(name, "t"))
    return false;
  *operand = (struct operand){.kind = OPERAND_ITEM, .item = item_from_tensor(fake.tensor)};
  return true;
}

bool fake_evaluate(const char *text, struct operand *result) {
  static resolver *const RESOLVERS[] = {resolve_tensor, NULL};
  static struct registry *registry;
  if (!registry)
    registry = registry_create(request->results.out_of_memory);
  struct scope scope = {.program = test_program, .registry = registry, .resolvers = RESOLVERS};
  struct grammar grammar = evaluate_grammar(&scope);
  const struct node *node = parse_expression(&grammar, text);
  return node && evaluate(&scope, node, result);
}

void *fake_at(uint64_t address) {
  return fake.memory + (address - FAKE_BASE);
}

uint64_t fake_put(const void *bytes, size_t size) {
  uint64_t address = FAKE_BASE + fake.used;
  ck_assert(is_mapped(address, size));
  if (bytes)
    memcpy(fake_at(address), bytes, size);
  fake.used += (size + 15) / 16 * 16;
  return address;
}

struct tensor *fake_ramp(int rank, const int64_t *sizes) {
  struct tensor *tensor =
      tensor_over(request, dtype_named("float32"), test_program->memory, 0, rank, sizes);
  tensor->data = fake_put(NULL, (size_t)tensor_count(tensor) * sizeof(float));
  for (int64_t i = 0; i < tensor_count(tensor); i++)
    ((float *)fake_at(tensor->data))[i] = (float)i;
  return tensor;
}

int64_t random_below(int64_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (int64_t)(state >> 33) % limit;
}

struct print_options default_options(void) {
  struct options options = options_initial();
  return options_for_printing(&options);
}
