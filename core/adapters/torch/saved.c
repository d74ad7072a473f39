/* There are some hundreds of classes of node, each with members of its own, and no table has them.
 * But a saved tensor is easy to tell among a node's words: see `is_saved_variable`. */
#include "adapters/torch/saved.h"

#include "adapters/torch/autograd.h"
#include "adapters/torch/impl.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "program/code.h"
#include "program/unwind.h"
#include "python/interpreter.h"

enum { WORD = 8, OBJECT_LIMIT = 4096, VECTOR_LIMIT = 1 << 22 };

/* A deleting destructor passes its object's size to operator delete. One that has had its members'
 * destructors inlined deletes smaller things too. 0 if it names no size that a node could have. */
static uint64_t size_deleted_by(struct program *program, uint64_t destructor) {
  enum { CODE_LIMIT = 1 << 14, WINDOW = 8 };
  struct address_range range =
      unwind_function_around(program, code_around(program, destructor).unwind_index, destructor);
  size_t length = MIN(range.end - range.start, CODE_LIMIT);
  unsigned char *code = arena_alloc(program->request->arena, length, 1);
  memory_read_constant(program, range.start, code, length);
  uint64_t least = torch_size_of(program, T_NODE);
  uint64_t smallest = 0;
  for (size_t at = 0; at < length; at++) {
    struct machine_code window = {
        .address = range.start + at, .bytes = code + at, .size = MIN(length - at, WINDOW)};
    uint32_t size;
    if (program->architecture->find_deleted_size(window, &size) && size >= least &&
        size % WORD == 0 && (!smallest || size < smallest))
      smallest = size;
  }
  return smallest;
}

/* The deleting destructor follows the plain one in the vtable. */
static uint64_t size_from_destructor(struct program *program, uint64_t node) {
  static const char MEMO_KEY;
  struct address_map *sizes = program_memo_map(program, &MEMO_KEY);
  uint64_t vtable = memory_word(program, node);
  uint64_t known = address_map_get(sizes, vtable); /* one more than the size */
  if (known)
    return known - 1;
  uint64_t destructor;
  struct attempt attempt = attempt_begin(program->request);
  memory_read_constant(program, vtable + WORD, &destructor, sizeof destructor);
  uint64_t size = size_deleted_by(program, destructor);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
    size = 0;
  if (request_ok(program->request))
    address_map_put(sizes, vtable, size + 1);
  return size;
}

/* Reading past the end would credit the node with its neighbour's tensors, so the smaller answer
 * counts. 0 if there is none. */
static uint64_t size_of_node(struct program *program, uint64_t node) {
  uint64_t least = torch_size_of(program, T_NODE);
  uint64_t answers[] = {size_from_destructor(program, node), memory_block_size(program, node)};
  uint64_t size = 0;
  for (size_t i = 0; i < COUNT_OF(answers); i++)
    if (answers[i] >= least && answers[i] <= OBJECT_LIMIT && (!size || answers[i] < size))
      size = answers[i];
  return size;
}

/* A SavedVariable starts with its tensor. Two words follow that are null unless forward-mode
 * differentiation is in use. */
enum { SAVED_WORDS = 3 };

static bool is_saved_variable(struct program *program, const uint64_t *words) {
  if (!words[0] || words[0] % WORD != 0 || words[1] || words[2])
    return false;
  struct attempt attempt = attempt_begin(program->request);
  bool is_tensor = torch_is_impl(program, words[0]) && !torch_is_undefined(program, words[0]) &&
                   torch_require_live(program, words[0], "tensor");
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_tensor;
}

/* Of SavedVariables. Three other pointers that happen to ascend would lead through much memory. */
static bool is_vector(struct program *program, const uint64_t *words) {
  if (!words[0] || words[0] % WORD != 0 || words[0] >= words[1] || words[1] > words[2] ||
      words[2] - words[0] > VECTOR_LIMIT)
    return false;
  uint64_t step = torch_has(program, F_SAVED_VERSION) ? torch_size_of(program, T_SAVED) : WORD;
  return (words[1] - words[0]) % step == 0 && (words[2] - words[0]) % step == 0;
}

struct findings {
  struct array objects, records;
};

static void search(struct program *program, struct address_range range, bool in_vectors_too,
                   struct findings *found) {
  size_t count = (range.end - range.start) / WORD;
  uint64_t *words = ARENA_NEW(program->request->arena, uint64_t, count);
  struct attempt attempt = attempt_begin(program->request);
  memory_read(program, range.start, words, count * WORD);
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  for (size_t i = 0; i + SAVED_WORDS <= count; i++) {
    if (is_saved_variable(program, &words[i])) {
      array_append(&found->objects, &words[i], 1);
      array_append(&found->records, &(uint64_t){range.start + i * WORD}, 1);
    } else if (in_vectors_too && is_vector(program, &words[i])) {
      search(program, (struct address_range){.start = words[i], .end = words[i + 1]}, false, found);
      i += 2;
    }
  }
}

struct saved_tensors torch_saved_by(struct program *program, uint64_t node) {
  struct arena *arena = program->request->arena;
  struct findings found = {array_create(arena, WORD), array_create(arena, WORD)};
  uint64_t context = torch_node_python_object(program, node);
  struct python *python = context ? python_of(program) : NULL;
  if (python) {
    uint64_t size = MIN(python_type_of(python, context)->instance_size, OBJECT_LIMIT);
    search(program, (struct address_range){.start = context, .end = context + size}, true, &found);
  } else if (!context && !torch_node_leaf(program, node)) {
    uint64_t size = size_of_node(program, node);
    uint64_t own_start = MIN(torch_size_of(program, T_NODE), size);
    search(program, (struct address_range){.start = node + own_start, .end = node + size}, true,
           &found);
  }
  return (struct saved_tensors){.objects = found.objects.items,
                                .records = found.records.items,
                                .count = found.objects.count,
                                .context = context};
}
