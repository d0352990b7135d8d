# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# Descriptions of several stages, and the features that are refused by name.

head -c 400000 plain >numbers
for format in delta:u32,shuffle:4,zstd bitshuffle:8,lz4-sized,crc32c zigzag:i32,vbyte,snappy-raw fletcher32; do
  encode --force --format $format numbers packed
  gives numbers --format $format packed
  "$cudec" encode --host --format $format numbers - | cmp - packed
done
changed packed 1000 >damaged
refuses 'damaged: checksum_mismatch; *' --format fletcher32 damaged new

# The stream is that of the last stage.
encode --format shuffle:4 numbers planes
encode --format shuffle:4,zstd numbers - | zstd -qd | cmp - planes
gzip -c planes >planes.gz
gives numbers --format shuffle:4,gzip planes.gz

# What lies between the stages is larger than the first guess.
head -c 100000000 /dev/zero >zeros
encode --format vbyte,zstd zeros small
gives zeros --format vbyte,zstd small

: >empty
encode --format delta:u8 empty - | gives empty --format delta:u8 -

refuses '--format: "shuffle" must be written shuffle:WIDTH; *' --format shuffle,zstd packed new
refuses '--format: LZO in ORC is not supported; *' --format orc-lzo packed new
printf '\x9e\xa8b2frame\0%020d' 0 >array.b2nd
refuses 'array.b2nd: blosc2_format; Blosc 2 is unsupported*' array.b2nd new
verb=encode
head -c 7 plain >odd
refuses 'odd: partial_element; *--format' --format delta:u32,zstd odd new
refuses '--format: cudec only decodes shuffle:4,lz4-parquet; *' --format shuffle:4,lz4-parquet numbers new
