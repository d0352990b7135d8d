# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# Files from the usual tools: in one step and in many, whole and damaged.

make_large

# Whatever the usual tools write.
for flags in 'lz4' 'lz4 -9 -B4' 'lz4 -B4 -BD' 'lz4 -B5 -BX --content-size' 'lz4 --no-frame-crc' \
  'lz4 -l' 'lz4 --fast=9 -B1024' 'zstd' 'zstd -19 --no-check' 'zstd --fast=5 --no-content-size' \
  'zstd --long=27' 'zstd -T2 --rsyncable' 'gzip' 'gzip -1 -n' 'gzip -9 --rsyncable'; do
  $flags -qc plain >packed 2>/dev/null # lz4 remarks on its flags
  gives plain packed
done
for program in lz4 zstd; do
  $program -qc -D words plain >packed
  gives plain --dictionary words packed
  refuses 'packed: offset_before_start; *--dictionary*' packed out
done
cat plain /dev/null plain >twice
for program in lz4 zstd gzip; do
  { $program -qc <plain && $program -qc </dev/null && $program -qc plain; } | gives twice -
done
{ printf 'P*M\030\001\0\0\0!' && zstd -qc plain; } | gives plain -

# Files that take many steps.
for flags in '-B4' '-B4 -BD --content-size' '-B5 -BX --no-frame-crc' '-l'; do
  # shellcheck disable=SC2086 # several flags
  lz4 -qc $flags large | gives large --memory "$little" -
done
lz4 -qc -B4 -BD -D words large | gives large --memory "$little" --dictionary words -
for program in zstd gzip; do
  split -b $((large_bytes / 100)) --filter "$program -1 -qc" large | gives large --memory "$little" -
done
gzip -c plain >inner
cat inner inner inner >stored # so the outer members hold what looks like members
[[ $mode == host ]] && some=2MiB || some=$little
{ gzip -c stored && gzip -c stored; } | gives <(cat stored stored) --memory "$some" -

# Damage, in one step and in many.
lz4 -q -B4 --content-size large large.lz4
size=$(wc -c <large.lz4)
for memory in 2GiB "$little"; do
  changed large.lz4 $((size - 1)) >packed
  refuses 'packed: checksum_mismatch; it is damaged*' --memory "$memory" packed out
  { head -c 15 large.lz4 && lz4 -qc -B4 twice | tail -c +8; } >packed
  refuses 'packed: size_mismatch; *' --memory "$memory" packed out
  head -c $((size - 8)) large.lz4 >packed
  refuses 'packed: truncated; *' --memory "$memory" packed out
done
changed large.lz4 17 >packed
refuses 'packed: block_too_large; *' packed out
for program in lz4 zstd gzip; do
  $program -qc plain >good
  head -c 5000 good >packed
  refuses 'packed: truncated; *' packed out
done
split -b 1000 plain sample.
zstd -q --train sample.* --maxdict 4000 -o trained
zstd -qc -D trained plain >packed
gives plain --dictionary trained packed
refuses 'packed: missing_dictionary; *--dictionary*' packed out

for program in lz4 zstd; do
  $program -qc -D words plain >packed
  refuses 'packed: *; it is damaged, or was compressed with another --dictionary' -D twice packed out
done

# One frame or member may be larger than --memory, in a file or a pipe.
head -c 20000000 <(for _ in $(seq 32); do cat plain; done) >long
for flags in 'zstd -1' 'zstd --no-content-size' 'gzip -1'; do
  $flags -qc long >packed
  gives long --memory 8MiB packed
  gives long --memory 8MiB - < <(cat packed)
  changed packed $(($(wc -c <packed) - 3)) >damaged
  refuses 'damaged: *_mismatch; it is damaged*' --memory 8MiB damaged out
done

# But its window must fit. The size that a refusal names is enough.
zstd -1 -qc --long=27 long >packed
refuses 'packed: over_budget; its window needs [0-9]*iB, so raise --memory' --memory 10MiB packed out
needed=$(decode --memory 10MiB packed out 2>&1 | grep -oP 'needs \K\w+' || true)
gives long --memory "$needed" packed
zstd -qc --long=31 < <(cat words) | gives words --memory 10MiB - # a short frame has no use for its window

# So must what cannot be cut.
{ printf '\200\332\304\011\374\377\054\061\001' && cat long; } >packed # one literal
refuses 'packed: over_budget; a part that cannot be cut needs *iB, so raise --memory' \
  --memory 10MiB --format snappy-raw packed out
gives long --format snappy-raw packed
refuses 'standard input: over_budget; * needs over *' --memory 10MiB --format snappy-raw - out < <(cat packed)
