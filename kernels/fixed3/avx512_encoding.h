// fixed3, in the terms that base3/avx512_trits.h asks for.
#pragma once

#define NUMBER_OF_BYTE(byte) ((byte)*243 / 256)
#define BYTE_OF_NUMBER(number) (((number)*256 + 242) / 243)
