// The kernels that the tests' GPU dumps say were running. Only a real GPU runs them.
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

// Its symbol has over 1,024 characters, as those of CUTLASS do.
template <long... Sizes> __global__ void tiled(float *out) {
  *out = sizeof...(Sizes);
}

#define FOUR(n) n##1, n##2, n##3, n##4
#define SIXTEEN(n) FOUR(n##1), FOUR(n##2), FOUR(n##3), FOUR(n##4)
template __global__ void
tiled<SIXTEEN(10000000000000000), SIXTEEN(20000000000000000), SIXTEEN(30000000000000000)>(float *);
} // namespace shop

// Parameters of over 4 KiB are recorded in another way.
extern "C" __global__ void scatter(int which, Many many) {
  many.pointers[which][0] = 1;
}

extern "C" __global__ void spin() {
  while (clock64() >= 0) {
  }
}
