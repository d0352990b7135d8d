# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# What lies around frames: zeros, trailers and other bytes.

zeros() { head -c "$1" /dev/zero; }

# word NUMBER: in four bytes, lowest first.
word() { printf '%b' "$(printf '\\x%02x' $(($1 % 256)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) $(($1 >> 24)))"; }

# A gzip member holds a bare stream between 10 bytes and 8.
bare_deflate() { gzip -nc "$1" | tail -c +11 | head -c -8; }

adler32() {
  printf '%b' "$(od -An -v -tu1 -w1 "$1" | awk '
    BEGIN { a = 1 } { a = (a + $1) % 65521; b = (b + a) % 65521 }
    END { printf "\\x%02x\\x%02x\\x%02x\\x%02x", b / 256, b % 256, a / 256, a % 256 }')"
}

# warns PLAIN ARGUMENT...: it delivers PLAIN, with one line and status 3.
warns() {
  local message status=0
  rm -f out
  message=$(decode "${@:2}" out 2>&1) || status=$?
  [[ $status == 3 && $message == *': other bytes follow the compressed data; all '* ]] ||
    fail "decode ${*:2} exits with $status: $message"
  cmp "$1" out
  rm out
}

cat words words >twice
[[ $mode == host ]] && some=256KiB || some=$little
lz4 -qc words >words.lz4
lz4 -qc --no-frame-crc --content-size words >words.sized
lz4 -qlc words >words.legacy
zstd -qc words >words.zst
zstd -qc --no-check --no-content-size words >words.unchecked
gzip -c words >words.gz
{ printf '\x78\x9c' && bare_deflate words && adler32 words; } >words.zlib

for frame in words.{lz4,sized,legacy,zst,unchecked,gz,zlib}; do
  { cat "$frame" && zeros 3 && cat "$frame" && zeros 600000; } >packed
  gives twice packed
  { cat "$frame" && zeros 600000 && cat "$frame" && zeros 1; } | gives twice --memory "$some" -

  { cat "$frame" "$frame" && echo 'a signature' && cat "$frame"; } >packed
  warns twice packed
  { cat "$frame" && zeros 700 && echo; } >packed
  warns words packed
  { cat "$frame" && seq 100000; } >packed
  warns words --memory "$some" packed

  # A second frame that is cut short, or zeroed from its middle on, is damage.
  { cat "$frame" && head -c 5000 "$frame"; } >packed
  refuses 'packed: truncated; *' packed out
  zeros 30000 >>packed
  refuses 'packed: *; it *' packed out
done

# Output that may be incomplete replaces nothing, and an error outweighs a warning.
{ cat words.gz && echo more; } >signed.gz
echo old >out
status=0
message=$(decode --quiet --force signed.gz out 2>&1) || status=$?
[[ $status == 3 && $message == *'out was left as it was'* && $(cat out) == old ]] || fail "$message"
rm out
status=0
message=$(check -q words.gz signed.gz 2>&1) || status=$?
[[ $status == 3 && -z $message ]] || fail "test exits with $status: $message"
status=0
check packed signed.gz &>/dev/null || status=$?
((status == 1)) || fail "test exits with $status"

# Zeros after a frame that nothing checks may have replaced its end.
LC_ALL=C awk 'BEGIN { srand(1); while (i++ < 9000) printf "%c", 1 + rand() * 255 }' >noise
lz4 -qc --no-frame-crc words >unchecked.lz4
zstd -qc --no-check noise >unchecked.zst
{ cat unchecked.lz4 && zeros 9; } >packed
refuses 'packed: zeros follow a frame that has no checksum*' packed out
{ head -c 5000 unchecked.zst && zeros 9000; } >packed
refuses 'packed: zeros follow a frame that has no checksum*' packed out
{ cat unchecked.zst && zeros 9; } | gives noise -

# tar ends with zeros, which may be a block of their own, or fill one exactly.
make_large
for size in 132096 262144; do
  { head -c 130000 large && zeros $((size - 130000)); } >archive
  { zstd -qc --no-check <archive && zeros 999; } | gives archive -
done

# The Linux kernel's trailer, in one step and in many.
for _ in $(seq 15); do cat plain; done >kernel
lz4 -qlc kernel >kernel.lz4
size=$(wc -c <kernel)
first_block=$((8 + $(od -An -tu4 -j4 -N4 kernel.lz4)))
for memory in 2GiB "$little"; do
  { cat kernel.lz4 && word "$size" && zeros 99; } | gives kernel --memory "$memory" -
  { cat kernel.lz4 && word $((size + 1)); } >packed
  refuses 'packed: size_mismatch; *' --memory "$memory" packed out
  { head -c $first_block kernel.lz4 && zeros 99; } >packed
  refuses 'packed: truncated; *' --memory "$memory" packed out
  { head -c $first_block kernel.lz4 && echo 'no size'; } >packed
  refuses 'packed: trailing_bytes; it is damaged*' --memory "$memory" packed out
done

# Avro's blocks.
{ bare_deflate words && adler32 words | head -c 3; } >block
gives words --format deflate block
changed block $(($(wc -c <block) - 1)) >packed
refuses 'packed: trailing_bytes; *' --format deflate packed out

# Kafka's other Snappy.
encode --format snappy-raw plain - | gives plain --format snappy-xerial -
