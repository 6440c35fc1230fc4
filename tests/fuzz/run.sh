#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer, under ASan and UBSan. An input that fails is left in build/fuzz.
# Usage: tests/fuzz/run.sh [RUNS]
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/../../cmake/prerequisites.sh"
need_toolchain
need sqlite3=sqlite3 clang-19=clang++-19 'libclang-rt-19-dev=../lib/llvm-19/lib/clang/19/lib/linux/libclang_rt.fuzzer-*.a'

out=$root/build/fuzz
mkdir -p "$out"
ccache clang++-19 -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -D_GLIBCXX_ASSERTIONS -DHGNN_WITH_ZLIB -DHGNN_WITH_SQLITE -I"$root/include" -isystem /usr/include/eigen3 -c "$root/tests/fuzz/parsers.cpp" -o "$out/parsers.o"
clang++-19 -fsanitize=fuzzer,address,undefined "$out/parsers.o" -lz -lsqlite3 -o "$out/parsers"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir seeds
printf 'TTitle\na;b\n"x;""y""";1.234,5\r\n' >seeds/header
printf 't1\t2.5\n3\t"4"\n' >seeds/headerless
printf '%s\n%%%%\n%s' 'M{"vertices":{"u":{"file":"t","id":"a","features":["n",{"column":"c","delimiter":"|"}]}},
"edges":{"e":{"file":"t","from":{"type":"u","column":"a"},"to":{"type":"u","column":["b"]},"weight":"n","symmetric":true}},
"labels":{"type":"u","file":"t","id":"a","column":["x","y"]},"split":{"file":"t","id":"a","column":"s"}}' \
    $'a,b,n,c,x,y,s\n1,2,3.5,p|q,1,0,train\n2,3,,q,1,1,test\n' >seeds/manifest
head -n -2 seeds/manifest >seeds/no-rows
printf '%s\n%%%%\n%s\n%%%%\n%s' 'M{"vertices":{"n":{"file":["t","?2"],"key":["a","b"],"type":{"column":"k"},"features":[{"from":"v","to":"w"},{"column":"c","width":1}]}},
"edges":{"e":{"file":["t","t2"],"relation":"c","from":{"type":"n","key":["a","b"]},"to":{"type":{"column":"k"},"column":"a"}}},"separator":"::",
"labels":{"type":"u","file":"t","id":"a","column":"y"},"split":{"file":"t","id":"a","train":"b","test":"s"},"allow_unmatched":true}' \
    $'a::b::k::v::w::c::y::s\n1.0::1::u::[1, 2]::3::p/q::x::0\n# note\n2::0::z::[3 nan]::::r::y::1\n' \
    $'k::a::b::c::v::w::y\nu::3::1::s::1 2::4::x' >seeds/typed
printf '%s\n%%%%\n%s\n%%%%\n%s' 'M{"edges":{"e":{"file":"t","relation":"r","time":"d","from":{"type":"u","column":"a"},"to":{"type":"u","column":"b"}}},
"links":{"edge":"e","test":"t2"},"split":{"validation":2}}' \
    $'a,b,r,d\n1,2,x,1\n2,3,y,2\n3,1,x,\n' $'a,b,r\n1,3,x\n4,1,z' >seeds/links
printf 'Ka\tr/s\tb\nb\tq\tc\n%%%%\nc\tr\td' >seeds/triples
{ printf Z && printf 'a,b\n1,2\n1,2\n' | gzip -n; } >seeds/gzip
sqlite3 t.db "PRAGMA page_size = 512; CREATE TABLE t (a, b); INSERT INTO t VALUES (1.5, 'x'), (NULL, x'00ff')"
{ printf B && cat t.db; } >seeds/sqlite
printf 'Iid,n,t,y\n1,2.5,p|q,u\n2,NA,q,v\n%%%%\n1 7\n2 7\n2 8\n%%%%\na_id\tv\n1\t[1 2]\n%%%%\na_id\tv\n1\t[3 4]' >seeds/draft
printf 'H0\ta\t0\t1,2\n1\tb\t1\n%%%%\n0\t1\t0\t1\n1\t0\t1\t1\n%%%%\n0\ta\t0\t1,0\n%%%%\n\n%%%%\n{"node.dat":{"node type":{"0":"a"}}}' >seeds/hgb
printf '0p0 a1\n%%%%\nauthor_id\tx\ty\na1\t0\t1' >seeds/dblp
printf '1m0\ta1\n%%%%\n0\t0\t1\t0\t1\t0\t' >seeds/movie
printf '2p0,c1\n%%%%\np0,l1' >seeds/foursquare
printf "N\x93NUMPY\x01\x00\x33\x00{'descr':'|u1','fortran_order':True,'shape':(2, 2)}abcd" >seeds/npy
printf "N\x93NUMPY\x01\x00\x35\x00{'descr':'>i2','fortran_order':True,'shape':(1L, 2L)}abcd" >seeds/npy-swapped
printf 'S\x38\0\0\0\0\0\0\0{"w":{"dtype":"F16","shape":[1,2],"data_offsets":[0,4]}}abcd' >seeds/safetensors
printf 'G>>graph6<<DQc\n~??Bw' >seeds/graph6
printf '%s\n' 'L\ hgnn: variable x name a%20b' Max 'o: 2x - 1e3 gen + 4' 'Subject To' 'r: -2 <= x + y[1,-1] <= 8' \
    '\ hgnn: row s continues r' 's: x + y[1,-1] < 7' Bounds '-inf <= x <= 3' 'gen free' '5 <= z <= 3' Bin z Semis End >seeds/lp
printf '%s\n' 'Q* hgnn: row r upper 4' NAME OBJSENSE ' MAX' ROWS ' N c' ' E r' ' G s' COLUMNS " m 'MARKER' 'INTORG'" \
    ' x c 1D2 r 1' " m 'MARKER' 'INTEND'" ' y s 2 *c' RHS ' b r 1 c 2' ' d r 2' RANGES ' r 3' BOUNDS ' UP b x 4' ' MI y' ENDATA >seeds/mps
printf '%s\n' QNAME ROWS ' N  c' ' L  r 1' COLUMNS '    x 1       c         1              r 1       2' \
    RHS '              r 1       3' BOUNDS ' BV           x 1' ENDATA >seeds/mps-fixed
printf 'Dc a path\np edge 3 4\nd 1 L2\nv 0.5\nx MAXLENGTH 1\ne 1 2\ne 3 2\n' >seeds/dimacs
printf 'U1, 2\n2,1\n%%%%\n1\n1\n2\n%%%%\n1\n-1\n%%%%\n0\n3\n0\n%%%%\n1,2\n.5,3\n0,0\n%%%%\n0\n1' >seeds/tu
printf 'U1, 2\n2,1\n%%%%\n2\n2\n4\n%%%%\n0\n1\n0\n-1\n%%%%\n0,1\n1.5e19\n9007199254740993\n%%%%\n1\n2\n3\n%%%%\n-1\n300' >seeds/tu-gaps
printf '%s\n%%%%\n%s' 'W%Y%m%d' '2020-02-29T23:59:60.25+05:30' >seeds/time-iso
printf '%s\n%%%%\n%s' 'W%a %d %b %y %I:%M:%S.%f %p %z' 'Wed 4 March 20 1:02:03.5 PM -0800' >seeds/time-stated
printf '%s\n%%%%\n%s' 'Wunix_ms' '1583280000123' >seeds/time-unix
printf '%s\n%%%%\n%s' 'M{"vertices":{"u":{"file":"t","id":"a","time":"d","features":["n","d"]},"v":{"file":"t","id":"b","time":{"via":"e"}}},
"edges":{"e":{"file":"t","from":{"type":"v","column":"b"},"to":{"type":"u","column":"a","delimiter":"|"},"time":"d","features":["n"],"reverse":false}},
"labels":{"type":"u","file":"t","id":"a","column":"y","time":"d","horizon":"2d"},"split":{"test":"2020-03-27"}}' \
    $'a,b,d,n,y\n1,1,3/25/2020,1,.5\n2,2,3/26/2020 1:00 PM,2,1\n3,3,2020-03-27,99,2\n3|1,4,,,\n' >seeds/timed
tables=$'id,c\n1,x\n2,y\n%%\na_id,t,v\n1,2020-01-01,2\n2,2020-02-03,\n1,2020-03-05,1.5\n2,2020-04-30,4\n1,2020-06-01,3'
printf '%s\n%%%%\n%s' "APREDICT SUM(b.v * b.v VIA a_id WHERE v IN (1.5, 2) OR a.c <> 'x', 0, 1, months) FOR EACH a.id" "$tables" >seeds/ask-number
printf '%s\n%%%%\n%s' 'Apredict not last(b."v", 1, 3, weeks) >= 2 for each a.id where c is not null and count(b.*, -90, 0, days) > 0' "$tables" >seeds/ask-class
printf '%s\n%%%%\n%s' 'APREDICT LIST_DISTINCT(b.v, 0, 1, months) RANK TOP 3 FOR EACH a.id' "$tables" >seeds/ask-list
printf 'Pw/~w' >seeds/path
"$out/parsers" -runs="${1:-50000}" -seed=1 -max_len=1100 -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
    -artifact_prefix="$out/" seeds
