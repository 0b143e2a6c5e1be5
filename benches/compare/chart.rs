//! The table as a bar chart.

use crate::table::{Row, micros};

const WIDTH: f64 = 760.0;
const LEFT: f64 = 150.0;
const LONGEST_BAR: f64 = 480.0;
const TOP: f64 = 66.0;
const BAR: f64 = 16.0;
const ROW: f64 = 3.0 * BAR + 16.0;

const SERIES: [(&str, &str); 3] = [
    ("sudokud kernel", "#1b6ca8"),
    ("sudokud daemon, network included", "#5fb0e5"),
    ("fastest peer", "#9a9a9a"),
];

pub fn draw(rows: &[Row]) -> String {
    let text = |x: f64, y: f64, style: &str, words: &str| {
        format!("<text x='{x:.1}' y='{y}' {style}>{words}</text>\n")
    };
    let bar = |x: f64, y: f64, width: f64, colour: &str| {
        format!(
            "<rect x='{x}' y='{y}' width='{width:.1}' height='{}' fill='{colour}'/>\n",
            BAR - 2.0
        )
    };
    let height = TOP + ROW * rows.len() as f64;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n"
    );
    svg += &text(
        LEFT,
        22.0,
        "font-size='15' font-weight='bold'",
        "Boards for each second of CPU time, against the fastest peer",
    );
    let mut x = LEFT;
    for (name, colour) in SERIES {
        svg += &(bar(x, 35.0, BAR, colour) + &text(x + BAR + 5.0, 46.0, "", name));
        x += 45.0 + 6.5 * name.len() as f64;
    }

    let scale =
        LONGEST_BAR / rows.iter().map(|row| row.fastest_peer / row.kernel).fold(1.0, f64::max);
    for (index, row) in rows.iter().enumerate() {
        let top = TOP + ROW * index as f64;
        svg += &text(LEFT - 10.0, top + 1.7 * BAR, "text-anchor='end'", row.corpus);
        for (line, nanos) in [row.kernel, row.daemon, row.fastest_peer].into_iter().enumerate() {
            let (speed, y) = (row.fastest_peer / nanos, top + BAR * line as f64);
            svg += &bar(LEFT, y, speed * scale, SERIES[line].1);
            svg += &text(
                LEFT + speed * scale + 6.0,
                y + 11.0,
                "",
                &format!("{speed:.1}x ({} µs)", micros(nanos)),
            );
        }
    }
    svg + "</svg>\n"
}
