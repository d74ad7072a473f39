#include "target/regions.h"

#include "base/text.h"
#include "target/core_file.h"
#include "target/host.h"
#include "target/process.h"

#include <stdlib.h>

static void add_region(struct text *list, uint64_t start, uint64_t end) {
  if (start < end)
    text_add_span(list, (const char *)&(struct address_range){start, end},
                  sizeof(struct address_range));
}

/* The kernel dumps nothing of a mapping that was never written. */
static void list_core(const struct core_file *core, struct text *list) {
  for (const struct core_segment *each = core->segments;
       each < core->segments + core->segment_count; each++)
    if (each->writable)
      add_region(list, each->address, each->address + each->dumped);
}

/* Shared mappings hold data or a device's registers, which reading can disturb. */
static void list_process(int pid, struct text *list) {
  for (const struct process_mapping *each = process_mappings(list->arena, pid); each;
       each = each->next)
    if (each->permissions[0] == 'r' && each->permissions[1] == 'w' && each->permissions[3] == 'p')
      add_region(list, each->start, each->end);
}

static void list_by_host(struct target *target, struct text *list) {
  struct tl_call call;
  struct tl_region region = {0};
  for (uint32_t i = 0; HOST_CALL(target, &call, describe_region, i, &region); i++)
    if (region.writable)
      add_region(list, region.start, region.end);
}

struct regions regions_list(struct target *target) {
  struct text list = text_create(&target->arena);
  if (!target_require_stopped(target))
    return (struct regions){0};
  if (target->core)
    list_core(target->core, &list);
  else if (target->direct)
    list_process(target->identity.pid, &list);
  else
    list_by_host(target, &list);
  if (list.length == 0)
    error_set(&target->error, ERROR_REFUSED, "%s",
              target->core
                  ? "the core holds none of the program's own memory: see coredump_filter"
                  : "the debugger cannot list this target's memory: dump a core, or use GDB");
  return (struct regions){(struct address_range *)list.data,
                          list.length / sizeof(struct address_range)};
}

static int compare_address(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const struct address_range *range = element;
  return address < range->start ? -1 : address >= range->end;
}

const struct address_range *regions_find(const struct regions *regions, uint64_t address) {
  return bsearch(&address, regions->items, regions->count, sizeof *regions->items, compare_address);
}
