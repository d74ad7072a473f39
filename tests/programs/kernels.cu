// The kernels that the tests' GPU dumps say were running. They are compiled, and never run.
template <typename T, int N> struct Rows {
  T *data;
  long sizes[N], strides[N];
};

struct Operands {
  int count;
  char *pointers[2];
};

struct Many {
  char *pointers[1000];
};

__device__ float history[128];

__device__ __noinline__ float fetch(const float *table, long index) {
  return table[index];
}

extern "C" __global__ void gather(const float *table, const long *indices, float *out) {
  out[threadIdx.x] = fetch(table, indices[threadIdx.x]);
}

namespace shop {
template <typename T>
__global__ void look_up(int count, Rows<T, 2> rows, const long *ids, Operands more, T scale) {
  __shared__ T staged[4];
  staged[threadIdx.x % 4] = rows.data[ids[threadIdx.x] * rows.strides[0]] * scale;
  __syncthreads();
  more.pointers[count][0] = staged[0] + history[count];
}

template __global__ void look_up<float>(int, Rows<float, 2>, const long *, Operands, float);
} // namespace shop

// Parameters of over 4 KiB are recorded in another way.
extern "C" __global__ void scatter(int which, Many many) {
  many.pointers[which][0] = 1;
}

extern "C" __global__ void spin() {
  while (clock64() > 0) {
  }
}
