/* ggml's block formats, except those that index its large grids (IQ1, IQ2 and IQ3). A block carries
 * its own scales, so unpacking gives the final values.
 *
 * They have the same bits as ggml's own dequantization gives, whatever the block holds. The one
 * exception is left open by C: where two NaNs are added, the result may have either's payload. */
#pragma once

#include "tensor/packing.h"

extern const struct packing GGML_Q1_0, GGML_Q4_0, GGML_Q4_1, GGML_Q5_0, GGML_Q5_1, GGML_Q8_0,
    GGML_Q8_1, GGML_Q2_K, GGML_Q3_K, GGML_Q4_K, GGML_Q5_K, GGML_Q6_K, GGML_Q8_K, GGML_IQ4_NL,
    GGML_IQ4_XS, GGML_TQ1_0, GGML_TQ2_0, GGML_MXFP4, GGML_NVFP4;
