# A grid of panels that share their columns, with a line for each kernel.
# More arguments: longest name in the key, number of columns, 1 if the values are percentages.
# The first block is captions: kind, two numbers, text. Then each panel has two blocks:
# its lines (x, y, colour) and its markers (x, y, colour, marker, mark, 1 if named, name).
KEY = 56 + CHAR * ARG5
COLUMNS = int(ARG6)
PERCENT = int(ARG7)

PANEL = 0   # lowest and highest value
TICK = 1    # column, and line of its text
KERNEL = 2  # colour and marker
MARK = 3    # mark
NOTE = 4
stats DATA index 0 using 1 nooutput
CAPTIONS = STATS_records
array Kinds[CAPTIONS]
array A[CAPTIONS]
array B[CAPTIONS]
array Texts[CAPTIONS]
stats DATA index 0 using (c = int($0) + 1, Kinds[c] = $1, A[c] = $2, B[c] = $3, Texts[c] = strcol(4), 0) nooutput
count(kind) = sum [i = 1:CAPTIONS] (Kinds[i] == kind)
PANELS = int(count(PANEL))

# Winner, slower, faster, new, gone.
array MarkShapes[5] = [6, 10, 8, 4, 2]
array MarkColours[5] = [0x000000, 0xc00000, 0x00714f, 0x000000, 0xc00000]

ACROSS = PANELS > 1 ? 2 : 1
WIDE = PANELS > 1 ? 450 : 620
HIGH = PERCENT ? 250 : 280
TOP = 62
BODY = max(HIGH * ((PANELS + ACROSS - 1) / ACROSS), 50 + 19 * (count(KERNEL) + count(MARK)))
LONGEST_NOTE = ""
do for [c = 1:CAPTIONS] {
    if (Kinds[c] == NOTE && strlen(Texts[c]) > strlen(LONGEST_NOTE)) { LONGEST_NOTE = Texts[c] }
}
WIDTH = int(max(captions_width(LONGEST_NOTE), ACROSS * WIDE + KEY + EDGE))
HEIGHT = int(TOP + BODY + 17 * count(NOTE) + 8 + FOOT)

eval BEGIN
entry = 0
note = 0
do for [c = PANELS + 1:CAPTIONS] {
    if (Kinds[c] == KERNEL || Kinds[c] == MARK) {
        entry = entry + 1
        is_mark = Kinds[c] == MARK
        set label Texts[c] at screen x(ACROSS * WIDE + 32), y(TOP + 14 + 19 * entry + 10 * is_mark) offset 0.8, -0.25 \
            point pointtype (is_mark ? MarkShapes[int(A[c])] : shape(B[c])) pointsize (is_mark ? 1.4 : 0.9) \
            linecolor rgb (is_mark ? MarkColours[int(A[c])] : int(A[c]))
    }
    if (Kinds[c] == NOTE) {
        note = note + 1
        set label Texts[c] at screen x(EDGE), y(TOP + BODY + 17 * note - 10) font ",11" textcolor rgb "#444444"
    }
}

set multiplot
set key noautotitle
unset key
unset xtics
set border 3 linecolor rgb "#999999"
set grid ytics linestyle 100
MARGIN = PERCENT ? 0.5 : max(0.09 * (COLUMNS - 1), 0.1)
set xrange [-MARGIN:COLUMNS - 1 + MARGIN]

do for [p = 1:PANELS] {
    left = WIDE * ((p - 1) % ACROSS) + 58
    top = TOP + HIGH * ((p - 1) / ACROSS) + 26
    bottom = top + 194
    set lmargin at screen x(left)
    set rmargin at screen x(left + WIDE - 66)
    set tmargin at screen y(top)
    set bmargin at screen y(bottom)
    set label Texts[p] at screen x(left), y(top - 12) font ",13"
    do for [c = PANELS + 1:CAPTIONS] {
        if (Kinds[c] == TICK) {
            set label Texts[c] at first A[c], screen y(bottom + 14 + 13 * B[c]) center font ",11" textcolor rgb "#333333"
        }
    }
    unset logscale y
    set format y (PERCENT ? "%g%%" : "%g")
    if (PERCENT) {
        set yrange [0:max(B[p], 100) + 24]
        set ytics 0, 25, 100
    } else {
        if (B[p] > 5 * A[p]) {
            set logscale y
            set yrange [A[p] / 1.3:B[p] * 1.3]
            set ytics ()
            do for [power = -4:5] { set ytics add (10.0**power, 2 * 10.0**power, 5 * 10.0**power) }
        } else {
            set yrange [0:1.12 * B[p]]
            set ytics autofreq
        }
    }
    # Names take turns on two lines, so that neighbours do not collide.
    plot DATA index 2 * p - 1 using 1:2:3 with lines linewidth 1.5 linecolor rgb variable, \
         DATA index 2 * p using 1:2:(shape($4)):3 with points pointtype variable pointsize 0.7 linecolor rgb variable, \
         DATA index 2 * p using ($5 > 0 ? $1 : NaN):2:(MarkShapes[int(max($5, 1))]):(MarkColours[int(max($5, 1))]) \
             with points pointtype variable pointsize 1.6 linewidth 1.5 linecolor rgb variable, \
         DATA index 2 * p using ($6 > 0 ? $1 : NaN):($2 + 10 + 8 * (COLUMNS > 3) * (int($1) % 2)):(strcol(7)) \
             with labels font ",10"
    unset label
}
unset multiplot
