#include <c/kernels.hpp>

#include "formats/all.hpp"

template class cudec::batch_decoder<test::codecs::through_scratch>;
