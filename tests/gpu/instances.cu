#include <cudec/cudec.hpp>

#include "formats/all.hpp"

template class cudec::batch_decoder<cudec::copy>;
template class cudec::batch_decoder<test::codecs::through_scratch>;
