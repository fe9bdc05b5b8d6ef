# Throughput against working set, with the caches marked.
# More arguments: longest label, then the sizes of L1, L2 and L3 (0 if there is none), then the unit.
# Columns: series, bytes, throughput, colour, marker (0 is a dashed line), label.
KEY = 70 + CHAR * ARG5
array Caches[3] = [real(ARG6), real(ARG7), real(ARG8)]

stats DATA using 1:2 nooutput
SERIES = int(STATS_max_x) + 1
SMALLEST = STATS_min_y / 1.6
LARGEST = STATS_max_y * 1.6
stats DATA using ($5 > 0 ? $3 : NaN) nooutput
FASTEST_KERNEL = STATS_max
stats DATA using 3 nooutput
SLOWEST = STATS_min
FASTEST = STATS_max
WIDTH = int(max(captions_width(""), 640 + KEY))
HEIGHT = int(max(440, 104 + KEY_PITCH * SERIES) + FOOT)

array Colours[SERIES]
array Markers[SERIES]
array Labels[SERIES]
stats DATA using (s = int($1) + 1, Colours[s] = int($4), Markers[s] = int($5), Labels[s] = strcol(6), 0) nooutput
colour(s) = Colours[s]
dash(s) = 1 + (Markers[s] == 0)
marker(s) = Markers[s] ? shape(Markers[s]) : -1

eval BEGIN
set lmargin at screen x(80)
set rmargin at screen x(WIDTH - KEY)
set tmargin at screen y(84)
set bmargin at screen y(HEIGHT - 68 - FOOT)
set border 3 linecolor rgb "#999999"
set grid ytics linestyle 100
unset key
KEY_TOP = 84
KEY_ROWS = SERIES
eval DRAW_KEY

name_of(bytes) = bytes >= 2**30 ? sprintf("%.4g GiB", bytes / 2.0**30) : \
                 bytes >= 2**20 ? sprintf("%.4g MiB", bytes / 2.0**20) : \
                 bytes >= 2**10 ? sprintf("%.4g KiB", bytes / 2.0**10) : sprintf("%d B", bytes)
set logscale x 2
set xrange [SMALLEST:LARGEST]
set xtics ()
DOUBLINGS = log(LARGEST / SMALLEST) / log(2)
do for [power = 0:40:(DOUBLINGS > 16 ? 4 : DOUBLINGS > 6 ? 2 : 1)] {
    set xtics add (name_of(2.0**power) 2.0**power)
}
set xlabel "working set"
set yrange [0:1.05 * FASTEST]
# On a plain scale, a ceiling far above the kernels would flatten them.
if (FASTEST > 2 * FASTEST_KERNEL) {
    set logscale y
    set yrange [SLOWEST / 1.3:FASTEST * 1.3]
    set ytics ()
    do for [power = -4:5] { set ytics add (10.0**power, 2 * 10.0**power, 5 * 10.0**power) }
}
set label 4 ARG9 at screen x(EDGE + 4), graph 0.5 center rotate by 90

do for [level = 1:3] {
    if (Caches[level] > SMALLEST && Caches[level] < LARGEST) {
        set arrow from Caches[level], graph 0 to Caches[level], graph 1 nohead dashtype 3 linecolor rgb "#888888"
        set label sprintf("L%d %s", level, name_of(Caches[level])) at Caches[level], graph 1 center offset 0, 0.7 \
            font ",11" textcolor rgb "#666666"
    }
}

plot for [s = 1:SERIES] DATA using ($1 == s - 1 ? $2 : NaN):3 with linespoints \
    linewidth 1.8 dashtype dash(s) linecolor rgb colour(s) pointtype marker(s) pointsize 0.8
