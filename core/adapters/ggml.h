/* ggml_tensor. */
#pragma once

#include "tensor/item.h"

item_reader ggml_item;
