#include "search/probe.h"

#include "base/numbers.h"

#include <string.h>

enum {
  BLOCK_BYTES = 256 << 10,
  TURN_BYTES = 2 << 20,     /* of objects, after which a stretch is shared out again */
  MOST_CREDIT = 1 << 20,    /* objects earn the reading of as many other bytes, up to this */
  LARGE_COUNT = 8 << 10,    /* of elements */
  ALIGNMENT = 16,           /* of any object of 16 bytes or more, under every allocator */
  LOWEST_ADDRESS = 1 << 16, /* Linux maps nothing below this */
};

struct prober prober_create(struct program *program, const struct regions *regions,
                            const struct object_filter *filter, struct arena *arena) {
  uint64_t possible_bits = (low_bits(UINT64_MAX, program->architecture->address_bits) |
                            program->architecture->tag_bits) &
                           ~(sizeof(uint64_t) - 1);
  return (struct prober){.memory = program->memory,
                         .regions = regions,
                         .filter = filter,
                         .impossible_bits = ~possible_bits,
                         .buffer = arena_alloc(arena, BLOCK_BYTES + filter->object_size, 1),
                         .found = array_create(arena, sizeof(uint64_t)),
                         .runs = array_create(arena, sizeof(struct found_run)),
                         .large = array_create(arena, sizeof(uint64_t))};
}

static void add_candidate(struct prober *prober, uint64_t address, const unsigned char *object) {
  const struct object_filter *filter = prober->filter;
  array_append(&prober->found, &address, 1);
  if (filter->is_as_large_as && filter->is_as_large_as(filter->context, object, LARGE_COUNT))
    array_append(&prober->large, &address, 1);
}

static bool may_be_pointer(uint64_t word, uint64_t impossible_bits) {
  return !(word & impossible_bits) && word >= LOWEST_ADDRESS;
}

static uint64_t word_at(const unsigned char *bytes) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

/* Objects point to each other. Numbers may seem to as well, where a heap lies at low addresses, but
 * only a few of them. This takes a sample, at steps that fall on each word of an object in turn. */
static bool has_pointers(const struct prober *prober, size_t count) {
  enum { WORDS_TRIED = 128, POINTERS_NEEDED = 4, OTHERS_FOR_A_POINTER = 3 };
  size_t step = (count / sizeof(uint64_t) / WORDS_TRIED | 1) * sizeof(uint64_t);
  int pointers = 0;
  int others = 0;
  for (size_t at = 0; at + sizeof(uint64_t) <= count; at += step) {
    uint64_t word = word_at(prober->buffer + at);
    if (may_be_pointer(word, prober->impossible_bits) && regions_find(prober->regions, word))
      pointers++;
    else if (word >= LOWEST_ADDRESS)
      others++;
  }
  return pointers >= POINTERS_NEEDED && pointers * OTHERS_FOR_A_POINTER >= others;
}

/* The buffer has what is at `start`. This looks at the objects that start before `end` in it. */
static void search_buffer(struct prober *prober, uint64_t start, size_t end) {
  const struct object_filter filter = *prober->filter;
  const uint64_t impossible_bits = prober->impossible_bits;
  const unsigned char *bytes = prober->buffer;
  const size_t step = filter.may_be_at_any_word ? sizeof(uint64_t) : ALIGNMENT;
  for (size_t at = 0; at < end; at += step)
    if ((bytes[at + filter.sign.offset] & filter.sign.mask) == filter.sign.value &&
        may_be_pointer(word_at(bytes + at), impossible_bits) &&
        filter.is_plausible(filter.context, bytes + at))
      add_candidate(prober, start + at, bytes + at);
}

/* A debugger gives nothing of a range unless it has it all. */
static size_t read_by_pages(struct request *request, struct prober *prober,
                            struct address_range block) {
  size_t count = 0;
  while (block.start + count < block.end) {
    size_t wanted = MIN(block.end - block.start - count, SMALLEST_PAGE_BYTES);
    if (space_read_some(prober->memory, request, block.start + count, prober->buffer + count,
                        wanted) < wanted)
      break;
    count += wanted;
  }
  return count;
}

/* Searches at most one block, and returns whether it seems to hold objects. */
static bool search_block(struct request *request, struct prober *prober,
                         struct address_range block) {
  size_t size = block.end - block.start;
  size_t object_size = prober->filter->object_size;
  /* An object may reach past the block. */
  size_t count =
      space_read_some(prober->memory, request, block.start, prober->buffer, size + object_size);
  if (count == 0)
    count = read_by_pages(request, prober, block);
  prober->unread_bytes += size - MIN(count, size);
  struct found_run run = {.start = block.start, .first = prober->found.count};
  if (count >= object_size)
    search_buffer(prober, block.start, MIN(count - object_size + 1, size));
  run.count = prober->found.count - run.first;
  if (run.count > 0)
    array_append(&prober->runs, &run, 1);
  return run.count > 0 || has_pointers(prober, MIN(count, size));
}

/* How the reading from one end is going. */
struct turn {
  uint64_t block_bytes;
  uint64_t credit; /* what may still be read without finding objects */
  uint64_t object_bytes;
};

static bool turn_goes_on(const struct turn *turn) {
  return turn->credit > 0 && turn->object_bytes < TURN_BYTES;
}

static void account_for(struct turn *turn, uint64_t bytes, bool has_objects) {
  if (has_objects) {
    turn->object_bytes += bytes;
    turn->credit = MAX(turn->credit, MIN(turn->credit + bytes, MOST_CREDIT));
  } else {
    turn->credit -= MIN(turn->credit, bytes);
  }
  turn->block_bytes = MIN(MAX(turn->credit - turn->credit % PROBE_BYTES, PROBE_BYTES), BLOCK_BYTES);
}

static struct turn start_turn(uint64_t patience) {
  return (struct turn){.block_bytes = MIN(patience, BLOCK_BYTES), .credit = patience};
}

/* Takes the next written block off `range`, and searches it. Returns its size. */
static uint64_t search_next(struct request *request, struct prober *prober,
                            struct address_range *range, uint64_t most_bytes, bool *has_objects) {
  struct address_range block = space_next_written(prober->memory, request, *range, most_bytes);
  if (block.start < block.end && search_block(request, prober, block))
    *has_objects = true;
  range->start = block.end;
  return block.end - block.start;
}

static bool may_go_on(struct request *request, const struct address_range *range) {
  return range->start < range->end && request_keep_going(request, "looking for tensors", 0);
}

/* Each of these returns whether there seem to be more objects. */
static bool search_from_start(struct request *request, struct prober *prober,
                              struct stretch *stretch) {
  struct turn turn = start_turn(stretch->patience);
  while (turn_goes_on(&turn) && may_go_on(request, &stretch->range)) {
    bool has_objects = false;
    uint64_t bytes = search_next(request, prober, &stretch->range, turn.block_bytes, &has_objects);
    account_for(&turn, bytes, has_objects);
  }
  return turn.credit > 0;
}

static bool search_from_end(struct request *request, struct prober *prober,
                            struct stretch *stretch) {
  struct address_range *range = &stretch->range;
  struct turn turn = start_turn(PROBE_BYTES);
  while (turn_goes_on(&turn) && may_go_on(request, range)) {
    uint64_t start = range->end - MIN(turn.block_bytes, range->end - range->start);
    struct address_range window = {.start = start - (start - range->start) % SMALLEST_PAGE_BYTES,
                                   .end = range->end};
    uint64_t bytes = window.end - window.start;
    range->end = window.start;
    bool has_objects = false;
    while (may_go_on(request, &window))
      search_next(request, prober, &window, BLOCK_BYTES, &has_objects);
    account_for(&turn, bytes, has_objects);
  }
  return turn.credit > 0;
}

void probe_stretch(struct request *request, struct prober *prober, struct stretch *stretch) {
  if (stretch->start_is_due)
    stretch->start_is_due = search_from_start(request, prober, stretch);
  if (stretch->end_is_due)
    stretch->end_is_due = search_from_end(request, prober, stretch);
}
