# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# Files for the usual tools.

echo old >out

# A frame holds 4 MiB, so `frames` has several, and in little memory takes several steps.
for _ in $(seq 15); do cat plain; done >frames
head -c 4194304 frames >frame
: >empty
for file in empty words frame frames; do
  encode --format lz4-frame $file - | lz4 -qd | cmp - $file
  encode --format zstd $file - | zstd -qd | cmp - $file
  encode --format gzip $file - | gzip -d | cmp - $file
done
# zlib gets one stream, since its readers stop after the first.
encode --format zlib frames - | tail -c +3 | head -c -4 | cmp - <(encode --format deflate frames -)
for format in deflate gzip zlib lz4-block lz4-frame lz4-sized snappy-raw zstd; do
  encode --force --format $format frames packed
  gives frames --format $format packed
  (($(wc -c <packed) < $(wc -c <frames) * 3 / 4)) || fail "$format hardly shrinks"
  # shellcheck disable=SC2002 # a pipe has no size
  cat frames | "$cudec" encode --host --memory 64KiB --format $format - - | cmp - packed
done
encode --memory 32MiB --format zstd frames - | cmp - packed
[[ $(zstd -lv packed 2>&1) == *'Frames: 3'*'Check: XXH64'* ]] || fail 'the frames have no checksum'
for format in blosc:2 gdeflate-tiles lz4-hadoop lz4-java orc-zstd snappy-framed snappy-xerial; do
  encode --format $format plain - | gives plain --format "${format%:*}" -
done
encode -9 --format gzip plain - | tee packed | gzip -d | cmp - plain
(($(wc -c <packed) < $(encode -1 --format gzip plain - | wc -c))) || fail 'the level is unused'
encode --entropy-only --format zstd plain - | zstd -qd | cmp - plain
encode -D words --format zstd words - | tee packed | zstd -qd -D words | cmp - words
(($(wc -c <packed) < $(encode --format zstd words - | wc -c))) || fail 'the dictionary is unused'
for format in lz4-block snappy-raw; do
  encode --format $format empty - | gives empty --format $format -
done

verb=encode
truncate -s 2G huge
refuses 'huge: size_limit; *under 2 GiB*' --format lz4-block huge new
refuses 'plain: vbyte takes no level; *' -5 --format vbyte plain new
refuses '*; see --help' -12 --format zstd plain new
refuses '--format is required; *' plain new
refuses '--format: cudec only decodes lz4-parquet; *' --format lz4-parquet plain new
refuses 'out: exists already; pass --force*' --format zstd plain out
refuses 'plain: is the input too; *' --force --format zstd plain plain
[[ $mode == host ]] || refuses 'frames: over_budget; * needs *iB, so raise --memory' --memory 1MiB --format zstd frames new
CUDA_VISIBLE_DEVICES=-1 where='' refuses 'plain: no GPU was found*' --format zstd plain new
encode plain named.lz4
lz4 -qdc named.lz4 | cmp - plain
encode plain named.gz
gzip -dc named.gz | cmp - plain
