# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# Paths, flags, and what becomes of an output.

gzip -c plain >good
zstd -qc plain >whole
head -c 5000 whole >packed

refuses 'plain: has no magic number*--format*' plain out
refuses 'good: unknown_magic; check --format' --format lz4-frame good out
refuses '--format: "rar" is no stage; the choices are *zstd; *' --format rar good out
refuses 'good: gzip takes no dictionary*' --dictionary words good out
refuses 'missing: No such file or directory; *' missing out
refuses 'missing: No such file or directory; *' --dictionary missing packed out
refuses '.: Is a directory; *' . out
refuses 'missing/out: No such file or directory; *' good missing/out
refuses 'good: is the input too; *' --force good good
refuses '/dev/full: No space left on device; free some space*' good /dev/full
sink=/dev/full refuses 'standard output: No space left on device; *' good -
# A build for coverage would also complain, of its own profile.
(ulimit -f 100 && LLVM_PROFILE_FILE=/dev/null refuses 'out: File too large; free some space*' good out)

echo old >out
chmod 600 out
refuses 'out: exists already; pass --force*' good out
refuses 'packed: truncated; *' --force packed out
[[ $(cat out) == old ]] || fail 'a refusal changes the old output'
decode --force good out
cmp plain out
[[ $(stat -c %a out) == 600 ]] || fail 'the output loses its permissions'

before=$(ls -A)
{ head -c 100 good && sleep 2; } | timeout 1 "$cudec" decode ${where:+"$where"} - ended || true
[[ $(ls -A) == "$before" ]] || fail 'a signal leaves a file'

if report=$("$cudec" test ${where:+"$where"} packed good 2>&1); then fail 'test passes a bad file'; fi
[[ $report == *'packed: truncated'*"good: ok, $(wc -c <plain) bytes" ]] || fail "$report"
[[ $(script -qec "'$cudec' decode $where good shown" /dev/null) == *'100% of the input'* ]] ||
  fail 'a terminal shows no progress'

CUDA_VISIBLE_DEVICES=-1 where='' refuses 'good: no GPU was found*--host*' good new


# An empty file holds no frame. Only Parquet's pages, which have no magic number, may be empty.
: >empty
refuses 'empty: is empty; copy *' empty new
for format in deflate gdeflate-tiles gzip lz4-frame snappy-framed snappy-xerial zlib zstd; do
  verb=check refuses 'empty: is empty; *' --format $format empty
done
gives empty --format snappy-raw empty

# A descriptor is written where it stands, whatever it is called.
ln -s /dev/stdout alias
for name in - /dev/stdout /dev/fd/1 /proc/self/fd/1 alias; do
  echo before >log
  { decode --force good "$name" && echo after; } >>log
  cmp log <(echo before && cat plain && echo after)
  { echo before && decode good "$name" && echo after; } >log
  cmp log <(echo before && cat plain && echo after)
done
cp good again
# shellcheck disable=SC2094 # that is the mistake
sink=again refuses 'standard output: is the input too; *' again -
# shellcheck disable=SC2094
refuses 'again: is the input too; *' --force - again <again
cmp good again
refuses 'words: is the input too; *' --force --dictionary words whole words

# What a dead process left does not matter, even if it had this one's ID.
bash -c 'touch ".cudec-$$.part" && exec "$@"' bash "$cudec" decode ${where:+"$where"} good fresh
cmp plain fresh
