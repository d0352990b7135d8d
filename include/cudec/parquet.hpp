// Parquet. It is apart from <cudec/cudec.hpp>, since Apache's library has a namespace of this name.
#pragma once

#include <cudec/cudec.hpp>
#include <cudec/parquet/encodings.hpp>
#include <cudec/parquet/footer.hpp>
#include <cudec/parquet/reader.hpp>
