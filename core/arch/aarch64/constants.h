/* The constants in aarch64's code. arch/architecture.h says what each of these finds. */
#pragma once

#include "arch/architecture.h"

bool aarch64_find_returned_int32(struct machine_code function, uint32_t *constant);

/* For a number or an address. */
bool aarch64_find_returned_word(struct machine_code function, uint64_t *constant);

size_t aarch64_find_data_addresses(struct machine_code function, uint64_t *addresses, size_t limit);
size_t aarch64_find_far_branches(struct machine_code function, uint64_t *addresses, size_t limit);
bool aarch64_find_first_callee(struct machine_code function, uint64_t *address);
bool aarch64_find_deleted_size(struct machine_code function, uint32_t *size);
