// Parquet. It is apart from <cudec/cudec.hpp>, since Apache's library has a namespace of this name.
#pragma once

#include <cudec/cudec.hpp>
#include <cudec/parquet/encodings.hpp>

// NVRTC compiles no host code.
#ifndef __CUDACC_RTC__
#include <cudec/parquet/columns.hpp>
#include <cudec/parquet/footer.hpp>
#include <cudec/parquet/reader.hpp>
#include <cudec/parquet/schema.hpp>
#endif
