#include "adapters/ggml_graph.h"

#include "adapters/ggml.h"
#include "adapters/raw.h"
#include "program/memory.h"

#include <inttypes.h>

enum { WORD = 8 };

struct node_list {
  uint64_t first; /* the address of the first pointer */
  int64_t count;
};

/* A context puts this before each thing that it allocates. */
struct allocation {
  uint64_t offset, bytes, next;
  uint32_t kind, padding;
};

enum { KIND_GRAPH = 1 };

/* How a graph starts. How much follows depends on the release. */
struct graph_head {
  int32_t capacity, node_count, leaf_count, padding;
  uint64_t nodes;
};

enum { GRAPH_BYTES_LIMIT = 256 };

/* A graph from ggml_new_graph is one allocation: the struct, then room for `capacity` nodes, then
 * the same for leaves. One of the struct's later members points to the leaves. Memory that has
 * another layout, or is no graph, does not have all of that by chance. */
static bool is_allocated_graph(struct program *program, uint64_t graph,
                               const struct graph_head *head) {
  uint64_t struct_bytes = head->nodes - graph;
  if (head->capacity <= 0 || struct_bytes > GRAPH_BYTES_LIMIT)
    return false;
  struct allocation allocation;
  uint64_t list_bytes = (uint64_t)head->capacity * WORD;
  if (!memory_read(program, graph - sizeof allocation, &allocation, sizeof allocation) ||
      allocation.kind != KIND_GRAPH || allocation.bytes < struct_bytes + 2 * list_bytes)
    return false;
  for (uint64_t offset = sizeof *head; offset < struct_bytes; offset += WORD)
    if (memory_word(program, graph + offset) == head->nodes + list_bytes)
      return true;
  return false;
}

static struct node_list recognise_nodes(struct program *program, uint64_t graph) {
  struct error *error = &program->request->error;
  struct graph_head head;
  memory_read(program, graph, &head, sizeof head);
  if (!is_allocated_graph(program, graph, &head))
    error_set(error, ERROR_UNKNOWN_LAYOUT,
              "the ggml_cgraph at 0x%" PRIx64 " is not as ggml_new_graph makes them, and the debug "
              "information lacks its members; give one of its tensors instead",
              graph);
  else if (head.node_count > head.capacity)
    error_set(error, ERROR_INVALID, "it has %" PRId32 " nodes, and room for %" PRId32,
              head.node_count, head.capacity);
  return (struct node_list){.first = head.nodes, .count = head.node_count};
}

static struct node_list find_nodes(struct program *program, struct value graph) {
  struct value member;
  if (!value_member(program, graph, "n_nodes", &member))
    return recognise_nodes(program, value_require_address(program, graph));
  return (struct node_list){.first = raw_member(program, graph, "nodes"),
                            .count = value_integer(program, member)};
}

/* In a program that is written in C, GDB knows a struct only with its keyword. */
static struct type *find_tensor_type(struct program *program) {
  struct type *type = type_find(program, "ggml_tensor");
  return type->size ? type : type_find(program, "struct ggml_tensor");
}

static struct item read_node(struct program *program, struct value pointer) {
  return ggml_item(program, value_target(program, pointer));
}

struct item ggml_graph_item(struct program *program, struct value value) {
  struct node_list nodes = find_nodes(program, value);
  /* It is looked up once, since each answer of the debugger's is a new type to describe. */
  struct type *tensor_type = find_tensor_type(program);
  if (!tensor_type->size)
    return raw_fail_for_members(program, &(struct type){.name = "ggml_tensor"});
  if (nodes.count < 0)
    error_set(&program->request->error, ERROR_INVALID, "it has %" PRId64 " nodes", nodes.count);
  if (nodes.count == 0)
    return item_from_text("a graph with no nodes");
  return item_from_sequence(
      program, (struct sequence){.first = nodes.first,
                                 .step = WORD,
                                 .count = (uint64_t)nodes.count,
                                 .read_element = read_node,
                                 .element_type = type_pointer_to(program, tensor_type)});
}
