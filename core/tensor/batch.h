/* Reading the bytes of many dense tensors in row-major order, on several threads and with bounded
 * memory. Each tensor is cut into stretches, which depend only on its shape and dtype. A stretch is
 * read by one worker, in one or more pieces. */
#pragma once

#include "tensor/tensor.h"

struct piece {
  size_t tensor;   /* its place in the batch */
  int worker;      /* below WORKER_LIMIT */
  int64_t stretch; /* its number within the tensor */
  bool starts_stretch, ends_stretch;
  int64_t offset;    /* how many of the tensor's bytes come before it */
  const void *bytes; /* as blocks_read gives them; valid only during the call */
  size_t size;
};

struct batch {
  const char *work; /* names it in progress reports */
  const struct tensor *const *tensors;
  size_t count;
  int threads; /* at most; 0 for one on each processor */
  /* Runs on any thread, with that worker's own request, in which an error ends the batch. */
  void (*take)(struct request *request, void *context, const struct piece *piece);
  void *context;
};

/* Reads them all. A tensor whose memory fails is given up, and the others go on. Returns, in the
 * request's arena, why each was given up, which is null for those that were read. It means nothing
 * if the request has an error. */
const char *const *batch_read(struct request *request, const struct batch *batch);

/* Returns how many bytes a tensor's pieces have in all, or INT64_MAX if that overflows. */
int64_t batch_bytes_of(const struct tensor *tensor);
