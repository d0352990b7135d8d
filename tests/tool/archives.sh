# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# ZIP and .npz, as Python's zipfile writes them.

# pack ARCHIVE METHOD NAME=FILE...: with ZIP64's fields, as NumPy has it.
pack() {
  python3 - "$@" <<'END'
import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", int(sys.argv[2])) as archive:
    for name, file in (each.split("=") for each in sys.argv[3:]):
        with archive.open(name, "w", force_zip64=True) as entry:
            entry.write(open(file, "rb").read())
END
}

# with_field ARCHIVE OFFSET BYTE: prints it with that byte of its first directory entry set.
with_field() {
  python3 - "$@" <<'END'
import sys
data = bytearray(open(sys.argv[1], "rb").read())
data[data.rindex(b"PK\1\2") + int(sys.argv[2])] = int(sys.argv[3])
sys.stdout.buffer.write(data)
END
}

: >empty
for method in 0 8; do
  pack one.zip $method data/=empty data/plain=plain __MACOSX/data/._plain=words
  gives plain one.zip
  gives plain - <one.zip
  pack one.zip $method plain=plain
  changed one.zip 100000 >bad.zip
  refuses 'bad.zip: *; it is damaged*' bad.zip new
  with_field one.zip 16 0 >bad.zip
  refuses 'bad.zip: checksum_mismatch; *' bad.zip new
  pack none.zip $method empty=empty
  gives empty none.zip
done
cp one.zip table.csv.zip
bare -d table.csv.zip
cmp table.csv plain

pack arrays.npz 8 x.npy=words $'a\rb'=empty ../up/y.npy=plain
gives words --entry x arrays.npz
gives words --entry x.npy arrays.npz
bare -d --entry ../up/y.npy arrays.npz
cmp y.npy plain
status=0
decode arrays.npz new 2>said || status=$?
[[ $status == 1 && ! -e new ]] || fail 'several entries need --entry'
printf 'cudec: arrays.npz: has 3 entries; name one of these with --entry:\n  x.npy\n  a?b\n  ../up/y.npy\n' | cmp - said
[[ $(decode --entry z arrays.npz new 2>&1) == *'has no entry z;'*x.npy* ]] || fail 'a wrong entry'

with_field one.zip 8 1 >secret.zip
refuses 'secret.zip: unsupported: plain is encrypted; *' secret.zip new
with_field one.zip 10 9 >wide.zip
refuses 'wide.zip: unsupported: plain is compressed with Deflate64; *' wide.zip new
head -c -30 one.zip >short.zip
refuses 'short.zip: is no whole ZIP*' short.zip new
pack bare.zip 8
refuses 'bare.zip: has no file in it; *' bare.zip new
gives plain --memory 100KiB one.zip
refuses 'standard input: is a ZIP*' - new < <(cat one.zip)
gzip -c words >words.gz
refuses 'words.gz: gzip has no entries; *' --entry x words.gz new
