#include "tool/dwarf_host.h"

#include "base/text.h"

#include <dwarf.h>
#include <fcntl.h>
#include <libdwarf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef DW_LIBDWARF_VERSION /* defined from the 0.x series on, which changed these two calls */
#define DWARF_OPEN(file, debug, error)                                                             \
  dwarf_init_b(file, DW_GROUPNUMBER_ANY, NULL, NULL, debug, error)
#define DWARF_CLOSE(debug, error) dwarf_finish(debug)
#else
#define DWARF_OPEN(file, debug, error)                                                             \
  dwarf_init_b(file, DW_DLC_READ, DW_GROUPNUMBER_ANY, NULL, NULL, debug, error)
#define DWARF_CLOSE(debug, error) dwarf_finish(debug, error)
#endif

/* A type's handle is its entry's offset. Closing frees every entry that was looked at. */
struct dwarf_host {
  int file;
  Dwarf_Debug debug;
  Dwarf_Error error;
  bool misread; /* a number was in a form that we cannot read */
  const struct schema *schema;
  tl_type *pointer_types; /* the type of each probe variable */
};

static Dwarf_Die entry_at(struct dwarf_host *dwarf, tl_type offset) {
  Dwarf_Die entry = NULL;
  dwarf_offdie_b(dwarf->debug, offset, true, &entry, &dwarf->error);
  return entry;
}

static Dwarf_Die first_child(struct dwarf_host *dwarf, Dwarf_Die parent) {
  Dwarf_Die child = NULL;
  return dwarf_child(parent, &child, &dwarf->error) == DW_DLV_OK ? child : NULL;
}

static Dwarf_Die next_sibling(struct dwarf_host *dwarf, Dwarf_Die entry) {
  Dwarf_Die next = NULL;
  if (dwarf_siblingof_b(dwarf->debug, entry, true, &next, &dwarf->error) != DW_DLV_OK)
    return NULL;
  return next;
}

static Dwarf_Half tag_of(struct dwarf_host *dwarf, Dwarf_Die entry) {
  Dwarf_Half tag = 0;
  if (entry)
    dwarf_tag(entry, &tag, &dwarf->error);
  return tag;
}

static const char *name_of(struct dwarf_host *dwarf, Dwarf_Die entry) {
  char *name;
  return dwarf_diename(entry, &name, &dwarf->error) == DW_DLV_OK ? name : "";
}

static Dwarf_Attribute attribute_of(struct dwarf_host *dwarf, Dwarf_Die entry, Dwarf_Half name) {
  Dwarf_Attribute attribute;
  return dwarf_attr(entry, name, &attribute, &dwarf->error) == DW_DLV_OK ? attribute : NULL;
}

static uint64_t number_of(struct dwarf_host *dwarf, Dwarf_Die entry, Dwarf_Half name) {
  Dwarf_Attribute attribute = attribute_of(dwarf, entry, name);
  Dwarf_Unsigned number = 0;
  Dwarf_Signed signed_number = 0;
  if (!attribute || dwarf_formudata(attribute, &number, &dwarf->error) == DW_DLV_OK)
    return number;
  if (dwarf_formsdata(attribute, &signed_number, &dwarf->error) != DW_DLV_OK)
    dwarf->misread = true;
  return (uint64_t)signed_number;
}

/* The entry's type, without typedefs and qualifiers. */
static tl_type type_of(struct dwarf_host *dwarf, Dwarf_Die entry) {
  Dwarf_Attribute attribute = attribute_of(dwarf, entry, DW_AT_type);
  Dwarf_Off offset;
  if (!attribute || dwarf_global_formref(attribute, &offset, &dwarf->error) != DW_DLV_OK)
    return 0;
  Dwarf_Die type = entry_at(dwarf, offset);
  Dwarf_Half tag = tag_of(dwarf, type);
  bool is_alias = tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type;
  return is_alias ? type_of(dwarf, type) : offset;
}

/* The first member at or after `entry`. */
static Dwarf_Die member_from(struct dwarf_host *dwarf, Dwarf_Die entry) {
  for (; entry; entry = next_sibling(dwarf, entry)) {
    Dwarf_Half tag = tag_of(dwarf, entry);
    if (tag == DW_TAG_inheritance || tag == DW_TAG_enumerator ||
        (tag == DW_TAG_member && !attribute_of(dwarf, entry, DW_AT_declaration)))
      break;
  }
  return entry;
}

static uint64_t length_of_range(struct dwarf_host *dwarf, Dwarf_Die range) {
  if (attribute_of(dwarf, range, DW_AT_count))
    return number_of(dwarf, range, DW_AT_count);
  return number_of(dwarf, range, DW_AT_upper_bound) + 1;
}

static uint64_t size_of(struct dwarf_host *dwarf, Dwarf_Die type) {
  if (tag_of(dwarf, type) == DW_TAG_pointer_type) /* clang leaves this size out */
    return sizeof(uint64_t);
  if (tag_of(dwarf, type) != DW_TAG_array_type)
    return number_of(dwarf, type, DW_AT_byte_size);
  uint64_t size = size_of(dwarf, entry_at(dwarf, type_of(dwarf, type)));
  for (Dwarf_Die range = first_child(dwarf, type); range; range = next_sibling(dwarf, range))
    size *= length_of_range(dwarf, range);
  return size;
}

static void find_type(struct tl_call *call, const char *name, tl_type *type) {
  struct dwarf_host *dwarf = call->context;
  call->status = TL_FAILED;
  for (size_t i = 0; i < dwarf->schema->type_count; i++)
    if (dwarf->pointer_types[i] && string_equals(dwarf->schema->types[i].name, name)) {
      *type = type_of(dwarf, entry_at(dwarf, dwarf->pointer_types[i]));
      call->status = TL_OK;
    }
}

static void describe_type(struct tl_call *call, tl_type type, struct tl_type_info *info) {
  struct dwarf_host *dwarf = call->context;
  Dwarf_Die entry = entry_at(dwarf, type);
  Dwarf_Half tag = tag_of(dwarf, entry);
  call->status = entry ? TL_OK : TL_FAILED;
  if (!entry)
    return;
  if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type)
    info->kind = TL_TYPE_STRUCT;
  else if (tag == DW_TAG_enumeration_type)
    info->kind = TL_TYPE_ENUM;
  info->size = size_of(dwarf, entry);
  for (Dwarf_Die member = member_from(dwarf, first_child(dwarf, entry)); member;
       member = member_from(dwarf, next_sibling(dwarf, member)))
    info->member_count++;
}

/* A member's offset in bits, or an enumerator's value. Whichever attributes it lacks read as 0. */
static uint64_t position_of(struct dwarf_host *dwarf, Dwarf_Die entry, uint32_t bit_size) {
  uint64_t position = number_of(dwarf, entry, DW_AT_const_value) +
                      CHAR_BIT * number_of(dwarf, entry, DW_AT_data_member_location) +
                      number_of(dwarf, entry, DW_AT_data_bit_offset);
  if (attribute_of(dwarf, entry, DW_AT_bit_offset)) /* clang 14 counts from the top bit */
    position += CHAR_BIT * number_of(dwarf, entry, DW_AT_byte_size) -
                number_of(dwarf, entry, DW_AT_bit_offset) - bit_size;
  return position;
}

static void describe_member(struct tl_call *call, tl_type type, uint32_t index,
                            struct tl_member *member) {
  struct dwarf_host *dwarf = call->context;
  dwarf->misread = false;
  Dwarf_Die entry = member_from(dwarf, first_child(dwarf, entry_at(dwarf, type)));
  for (uint32_t skipped = 0; entry && skipped < index; skipped++)
    entry = member_from(dwarf, next_sibling(dwarf, entry));
  if (!entry) {
    call->status = TL_FAILED;
    return;
  }
  snprintf(member->name, sizeof member->name, "%s", name_of(dwarf, entry));
  member->type = type_of(dwarf, entry);
  member->is_base = tag_of(dwarf, entry) == DW_TAG_inheritance;
  member->bit_size = (uint32_t)number_of(dwarf, entry, DW_AT_bit_size);
  member->position = (int64_t)position_of(dwarf, entry, member->bit_size);
  call->status = dwarf->misread ? TL_FAILED : TL_OK;
}

static bool find_probe_variables(struct dwarf_host *dwarf) {
  Dwarf_Unsigned next;
  if (dwarf_next_cu_header_d(dwarf->debug, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                             &next, NULL, &dwarf->error) != DW_DLV_OK)
    return false;
  Dwarf_Die unit = next_sibling(dwarf, NULL);
  if (!unit)
    return false;
  for (Dwarf_Die entry = first_child(dwarf, unit); entry; entry = next_sibling(dwarf, entry)) {
    const char *name = name_of(dwarf, entry);
    if (tag_of(dwarf, entry) != DW_TAG_variable || !string_starts_with(name, PROBE_VARIABLE))
      continue;
    size_t index = strtoul(name + strlen(PROBE_VARIABLE), NULL, 10);
    if (index < dwarf->schema->type_count)
      dwarf->pointer_types[index] = type_of(dwarf, entry);
  }
  return true;
}

struct dwarf_host *dwarf_host_open(struct arena *arena, const char *object_file,
                                   const struct schema *schema, struct error *error) {
  struct dwarf_host *dwarf = ARENA_NEW(arena, struct dwarf_host, 1);
  dwarf->schema = schema;
  dwarf->pointer_types = ARENA_NEW(arena, tl_type, schema->type_count);
  dwarf->file = open(object_file, O_RDONLY | O_CLOEXEC);
  if (DWARF_OPEN(dwarf->file, &dwarf->debug, &dwarf->error) == DW_DLV_OK &&
      find_probe_variables(dwarf))
    return dwarf;
  error_set(error, ERROR_REFUSED, "the compiled probe has no readable debug information");
  dwarf_host_close(dwarf);
  return NULL;
}

void dwarf_host_close(struct dwarf_host *dwarf) {
  if (dwarf->debug)
    DWARF_CLOSE(dwarf->debug, &dwarf->error);
  close(dwarf->file);
}

struct tl_host dwarf_host_callbacks(struct dwarf_host *dwarf) {
  return (struct tl_host){.size = sizeof(struct tl_host),
                          .context = dwarf,
                          .find_type = find_type,
                          .describe_type = describe_type,
                          .describe_member = describe_member};
}
