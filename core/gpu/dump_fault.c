#include "gpu/dump_fault.h"

#include <string.h>

enum { LANES_IN_A_WARP = 32 };

/* In order of preference. */
enum evidence { NO_FAULT, TRAPPED_WARP, FAULTED_MULTIPROCESSOR, FAULTED_LANE };

struct search {
  const struct gpu_dump *dump;
  struct request *request;
  enum evidence best;
  struct dump_fault fault;

  /* Where it has got to. */
  struct gpu_row device;
  struct multiprocessor_row multiprocessor;
  struct block_row block;
};

static bool is_among(uint32_t lanes, uint32_t lane) {
  return lane < LANES_IN_A_WARP && (lanes >> lane & 1);
}

static void offer(struct search *search, enum evidence evidence, struct dump_fault fault) {
  if (evidence > search->best) {
    search->best = evidence;
    search->fault = fault;
  }
}

static uint64_t fault_pc_of(const struct multiprocessor_row *multiprocessor) {
  return multiprocessor->has_fault_pc ? multiprocessor->fault_pc : 0;
}

static struct dump_fault fault_in_lane(const struct search *search, const struct lane_row *lane) {
  struct dump_fault fault = {.device = search->device,
                             .exception = lane->exception,
                             .has_warp = true,
                             .grid = search->block.grid};
  memcpy(fault.thread.block, search->block.index, sizeof fault.thread.block);
  memcpy(fault.thread.thread, lane->thread, sizeof fault.thread.thread);
  return fault;
}

static void search_warp(struct search *search, struct gpu_row row, const struct warp_row *warp) {
  struct dump_fault faulted = {0};
  struct dump_fault trapped = {0};
  struct lane_row lane;
  row = gpu_dump_rows(search->dump, row, GPU_LANES);
  while (gpu_dump_next_row(search->dump, &row, &lane, sizeof lane)) {
    if (!is_among(warp->valid_lanes, lane.id))
      continue;
    if (lane.exception) {
      if (!faulted.has_warp)
        faulted = fault_in_lane(search, &lane);
      faulted.thread.count++;
    } else if (warp->is_trapped && is_among(warp->active_lanes, lane.id)) {
      if (!trapped.has_warp) {
        trapped = fault_in_lane(search, &lane);
        trapped.is_trapped = true;
        trapped.pc = lane.pc;
      }
      trapped.thread.count++;
    }
  }
  /* A lane's own pc has moved on by the time that the fault is noticed. */
  faulted.pc = warp->has_fault_pc ? warp->fault_pc : fault_pc_of(&search->multiprocessor);
  if (faulted.has_warp)
    offer(search, FAULTED_LANE, faulted);
  if (trapped.has_warp)
    offer(search, TRAPPED_WARP, trapped);
}

static bool goes_on(const struct search *search) {
  return search->best != FAULTED_LANE && request_keep_going(search->request, "reading warps", 0);
}

static void search_multiprocessor(struct search *search, struct gpu_row multiprocessor) {
  const struct gpu_dump *dump = search->dump;
  if (search->multiprocessor.exception)
    offer(search, FAULTED_MULTIPROCESSOR,
          (struct dump_fault){.device = search->device,
                              .exception = search->multiprocessor.exception,
                              .pc = fault_pc_of(&search->multiprocessor)});
  struct gpu_row block = gpu_dump_rows(dump, multiprocessor, GPU_BLOCKS);
  while (goes_on(search) && gpu_dump_next_row(dump, &block, &search->block, sizeof search->block)) {
    struct gpu_row warp = gpu_dump_rows(dump, block, GPU_WARPS);
    struct warp_row fields;
    while (gpu_dump_next_row(dump, &warp, &fields, sizeof fields))
      search_warp(search, warp, &fields);
  }
}

bool dump_find_fault(const struct gpu_dump *dump, struct request *request,
                     struct dump_fault *fault) {
  struct search search = {.dump = dump,
                          .request = request,
                          .device = gpu_dump_rows(dump, (struct gpu_row){0}, GPU_DEVICES)};
  struct device_row device;
  while (gpu_dump_next_row(dump, &search.device, &device, sizeof device)) {
    struct gpu_row row = gpu_dump_rows(dump, search.device, GPU_MULTIPROCESSORS);
    while (gpu_dump_next_row(dump, &row, &search.multiprocessor, sizeof search.multiprocessor))
      search_multiprocessor(&search, row);
  }
  *fault = search.fault;
  return search.best != NO_FAULT;
}
