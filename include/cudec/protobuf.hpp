// All of cudec's protobuf support. It is apart from cudec.hpp because it needs exceptions and much
// of the standard library.
#pragma once

#include <cudec/protobuf/arrow.hpp>
#include <cudec/protobuf/decoder.hpp>
#include <cudec/protobuf/descriptors.hpp>
#include <cudec/protobuf/memory.hpp>
#include <cudec/protobuf/options.hpp>
#include <cudec/protobuf/schema.hpp>
#include <cudec/protobuf/types.hpp>
#include <cudec/protobuf/wire.hpp>
