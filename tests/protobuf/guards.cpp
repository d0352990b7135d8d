// Compiled with each other header that declares Arrow's structures, before cudec's and after it.
// clang-format off
#ifdef CUDEC_FIRST
#include <cudec/protobuf/arrow.hpp>
#endif
#ifdef NANOARROW
#include <nanoarrow.h>
#include <nanoarrow_device.h>
#else
#include <arrow/c/abi.h>
#endif
#include <cudec/protobuf/arrow.hpp>
// clang-format on

#include <string_view>

static_assert(sizeof(ArrowArrayStream) == 5 * sizeof(void*));
static_assert(sizeof(ArrowDeviceArrayStream) > sizeof(ArrowArrayStream));
static_assert(sizeof(ArrowDeviceArray) == sizeof(ArrowArray) + 48);

#ifndef NANOARROW
static_assert(std::string_view{ARROW_STATISTICS_KEY_ROW_COUNT_EXACT} == "ARROW:row_count:exact");
#endif
