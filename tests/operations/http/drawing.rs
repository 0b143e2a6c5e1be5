//! `POST /console/draw`, whose pictures are also those of the printed page.

use std::{collections::HashMap, fs};

use super::*;
use crate::{common::shared, security::Secrets};

const DRAW: &str = "/console/draw";

/// The side of a cell in a picture.
const CELL: f32 = 40.0;

/// A board of 9x9 with no clues.
fn ruled(rules: Value) -> Value {
    json!({ "cells": ".".repeat(81), "rules": rules })
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn numbers(list: &Value) -> Vec<usize> {
    list.as_array().into_iter().flatten().map(|it| it.as_u64().unwrap() as usize).collect()
}

/// Asks for pictures, and checks each by painting it.
struct Studio {
    socket: Socket,
    style: String,
    _daemon: Daemon,
}

struct Picture {
    svg: String,
    legend: Vec<String>,
}

impl Picture {
    fn drawn(&self, rule: usize) -> bool {
        self.svg.contains(&format!("data-rule=\"{rule}\""))
    }

    fn says(&self, words: &str) -> bool {
        self.legend.iter().any(|sentence| sentence.contains(words))
    }

    fn lists(&self, cells: &[usize], side: usize) -> bool {
        let names: Vec<_> =
            cells.iter().map(|cell| format!("r{}c{}", cell / side + 1, cell % side + 1)).collect();
        let heads = self.legend.iter().filter_map(|it| Some(it.split_once(": ")?.0));
        let mut lists = heads.flat_map(|head| head.trim_start_matches("Each of ").split("; "));
        lists.any(|list| list == names.join(" "))
    }
}

/// Who has painted each point. Shading and cages lie beneath other marks, so each has a plane.
#[derive(Default)]
struct Canvas(HashMap<(&'static str, i32, i32), String>);

impl Canvas {
    fn stroke(&mut self, plane: &'static str, owner: &str, ends: [[f32; 2]; 2], radius: f32) {
        let [[x, y], [to_x, to_y]] = ends;
        let (across, down) = (to_x - x, to_y - y);
        let span = |a: f32, b: f32| (a.min(b) - radius) as i32 - 1..=(a.max(b) + radius) as i32 + 1;
        for (i, j) in span(x, to_x).flat_map(|i| span(y, to_y).map(move |j| (i, j))) {
            let (dx, dy) = (i as f32 - x, j as f32 - y);
            let along = (dx * across + dy * down) / (across * across + down * down).max(0.01);
            let along = along.clamp(0.0, 1.0);
            // Marks may just touch.
            if (dx - along * across).hypot(dy - along * down) <= (radius - 0.5).max(0.5) {
                let first = self.0.entry((plane, i, j)).or_insert_with(|| owner.to_owned());
                assert_eq!(first, owner, "two marks meet at x={i} y={j}");
            }
        }
    }

    fn has(&self, owner: &str, cell: usize, side: usize) -> bool {
        let middle = |line: usize| ((line as f32 + 0.5) * CELL) as i32;
        self.0
            .get(&("marks", middle(cell % side), middle(cell / side)))
            .is_some_and(|it| it == owner)
    }
}

impl Studio {
    fn open() -> Self {
        let daemon = start(&[]);
        let mut socket = Socket::open(&daemon);
        socket.0.get_ref().set_nodelay(true).unwrap();
        let style = socket.head("GET", "/console/rules.css", &[]).answer().text();
        Self { socket, style, _daemon: daemon }
    }

    /// A size that the stylesheet gives to the last of these classes that has one.
    fn size(&self, classes: &str, property: &str) -> Option<f32> {
        classes.rsplit(' ').find_map(|class| {
            let block = between(&self.style, &format!(" .{class} {{"), "}")?;
            between(block, &format!("{property}: "), ";")?.trim_end_matches("px").parse().ok()
        })
    }

    fn paint(&self, canvas: &mut Canvas, owner: &str, element: &str) {
        let attribute = |name: &str| between(element, &format!(" {name}=\""), "\"").unwrap();
        let number = |name: &str| attribute(name).parse::<f32>().unwrap();
        let class = attribute("class");
        if element.starts_with("circle") {
            return canvas.stroke("marks", owner, [[number("cx"), number("cy")]; 2], number("r"));
        }
        if element.starts_with("text") {
            let size = self.size(class, "font-size").unwrap();
            let width = element.split_once('>').unwrap().1.len() as f32 * size * 0.6;
            let left = number("x") - if class.contains("total") { 0.0 } else { width / 2.0 };
            let (radius, y) = (size * 0.35, number("y"));
            let ends = [[left + radius, y], [left + width - radius, y]];
            return canvas.stroke("marks", owner, ends, radius);
        }
        let plane = match class {
            "shade" => "shading",
            "cage" | "sum" => "cages",
            _ => "marks",
        };
        let radius = self.size(class, "stroke-width").unwrap_or(1.0) / 2.0;
        for line in attribute("d").split('M').skip(1) {
            let point = |text: &str| {
                let (x, y) = text.split_once(' ').unwrap();
                [x, y].map(|it| it.parse::<f32>().unwrap())
            };
            let points: Vec<_> = line.split('L').map(point).collect();
            for pair in points.windows(2) {
                canvas.stroke(plane, owner, [pair[0], pair[1]], radius);
            }
            if class == "shape" {
                let centre = points[0].map(|at| ((at / CELL).floor() + 0.5) * CELL);
                canvas.stroke(plane, owner, [centre; 2], CELL / 8.0);
            }
        }
    }

    /// Draws a board. No two marks may meet, and each rule must be drawn or written out.
    fn draw(&mut self, board: &Value) -> Picture {
        println!("{board}");
        let answer = self.socket.post(DRAW, &[JSON], board.to_string()).answer();
        assert_eq!(answer.status, 200, "{}", answer.text());
        let answer = answer.json();
        let picture = Picture {
            svg: ["under", "over"].map(|layer| answer[layer].as_str().unwrap()).concat(),
            legend: serde_json::from_value(answer["legend"].clone()).unwrap(),
        };
        let rules = board["rules"].as_array().cloned().unwrap_or_default();
        let side = board["cells"].as_str().unwrap().len().isqrt();

        let mut canvas = Canvas::default();
        for group in picture.svg.split("<g data-rule=\"").skip(1) {
            let (rule, marks) = group.split_once("</g>").unwrap().0.split_once("\">").unwrap();
            let owner = if marks.contains("\"diagonal\"") { "the diagonals" } else { rule };
            for element in marks.split('<').filter(|it| it.contains("class=")) {
                self.paint(&mut canvas, owner, element);
            }
        }
        for letter in picture.svg.split('<').filter(|it| it.contains("small letter")) {
            self.paint(&mut canvas, letter, letter);
        }

        for (position, rule) in rules.iter().enumerate() {
            let (cells, owner) = (numbers(&rule["cells"]), position.to_string());
            let is_shown = match rule["kind"].as_str().unwrap() {
                "even" | "odd" | "column_indexer" | "row_indexer" => cells
                    .iter()
                    .all(|&cell| canvas.has(&owner, cell, side) || picture.lists(&[cell], side)),
                "diagonal" => picture.drawn(position) || picture.says("From top left"),
                "antidiagonal" => picture.drawn(position) || picture.says("From top right"),
                "windoku" => picture.drawn(position),
                _ if cells.is_empty() => picture.says("Everywhere: "),
                _ if !picture.drawn(position) => picture.lists(&cells, side),
                "thermometer" | "slow_thermometer" | "arrow" | "between" | "whisper" | "renban"
                | "palindrome" | "region_sum" | "zipper" | "entropic" => {
                    cells.iter().all(|&cell| canvas.has(&owner, cell, side))
                }
                _ => true,
            };
            assert!(is_shown, "rule {position} is lost: {:#?}", picture.legend);
        }
        assert_eq!(picture.says("Thick lines mark"), !numbers(&board["regions"]).is_empty());
        picture
    }
}

#[test]
#[ignore = "needs the shared corpora"]
fn every_rule_of_the_shared_variants_is_drawn_in_the_clear_or_written_out() {
    let (mut studio, mut boards) = (Studio::open(), 0);
    let files = fs::read_dir(shared("variants")).unwrap().map(|file| file.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "jsonl")) {
        for line in fs::read_to_string(file).unwrap().lines() {
            let mut board: Value = serde_json::from_str(line).unwrap();
            let fields = ["cells", "box_rows", "box_cols", "regions", "rules"];
            board.as_object_mut().unwrap().retain(|key, _| fields.contains(&key.as_str()));
            studio.draw(&board);
            boards += 1;
        }
    }
    assert!(boards > 1000, "{boards}");
}

#[test]
fn each_kind_has_a_mark_of_its_own() {
    let row = |row: usize| (row * 9..row * 9 + 9).collect::<Vec<_>>();
    let lines =
        "thermometer slow_thermometer arrow between renban palindrome region_sum zipper entropic";
    let line = |(i, kind)| json!({ "kind": kind, "cells": row(i)[..3] });
    let mut rules: Vec<_> = lines.split(' ').enumerate().map(line).collect();
    rules.extend([
        json!({ "kind": "whisper", "cells": [3, 4, 13, 3], "value": 5 }),
        json!({ "kind": "arrow", "cells": [21, 22, 23, 24], "value": 2 }),
        json!({ "kind": "even", "cells": [30] }),
        json!({ "kind": "odd", "cells": [31] }),
        json!({ "kind": "column_indexer", "cells": [32] }),
        json!({ "kind": "row_indexer", "cells": [33] }),
        json!({ "kind": "consecutive", "cells": [30, 31] }),
        json!({ "kind": "double", "cells": [31, 32] }),
        json!({ "kind": "greater", "cells": [32, 33] }),
        json!({ "kind": "sum", "cells": [30, 39], "value": 10 }),
        json!({ "kind": "quad", "cells": [31, 32, 40, 41], "digits": [1, 2, 3] }),
        json!({ "kind": "cage", "cells": [57, 58], "value": 9 }),
        json!({ "kind": "sum", "cells": [66, 67, 68], "value": 12 }),
        json!({ "kind": "sum", "cells": [7, 17], "value": 8 }),
        json!({ "kind": "distinct", "cells": [70, 71, 79, 80] }),
        json!({ "kind": "sandwich", "cells": row(0), "value": 0 }),
        json!({ "kind": "skyscraper", "cells": row(1), "value": 3 }),
        json!({ "kind": "x_sum", "cells": row(2), "value": 20 }),
    ]);
    let picture = Studio::open().draw(&ruled(json!(rules)));
    assert!((0..rules.len()).all(|rule| picture.drawn(rule)), "{:#?}", picture.legend);
    assert_eq!(picture.legend.len(), rules.len());
}

#[test]
fn a_rule_whose_place_or_look_is_taken_is_written_out() {
    let picture = Studio::open().draw(&ruled(json!([
        { "kind": "odd", "cells": [0, 80] },
        { "kind": "arrow", "cells": [0, 1, 2] },
        { "kind": "renban", "cells": [18, 19, 20] },
        { "kind": "renban", "cells": [19, 20, 21] },
        { "kind": "whisper", "cells": [36, 37], "value": 5 },
        { "kind": "whisper", "cells": [45, 46], "value": 4 },
        { "kind": "consecutive", "cells": [1, 2] },
        { "kind": "negative_consecutive" },
        { "kind": "thermometer", "cells": [8, 26] },
    ])));
    for sentence in [
        "r1c1: the digit must be odd.",
        "r3c2 r3c3 r3c4: the digits must make a run",
        "r6c1 r6c2: successive digits must differ by at least 4.",
        "r1c2 r1c3: the digits must differ by 1.",
        "counts as having its dot",
        "r1c9 r3c9: the digits must rise from the first cell.",
    ] {
        assert!(picture.says(sentence), "{sentence} {:#?}", picture.legend);
    }
}

#[test]
fn a_region_in_pieces_has_a_letter_in_each_or_else_a_list() {
    let regions = [0, 0, 1, 1, 2, 2, 1, 1, 2, 2, 3, 3, 3, 3, 0, 0];
    let mut board = json!({ "cells": ".".repeat(16), "regions": regions });
    let mut studio = Studio::open();
    let picture = studio.draw(&board);
    assert!(picture.says("the same small letter (a, b) make one region"), "{:?}", picture.legend);
    assert_eq!([">a<", ">b<"].map(|letter| picture.svg.matches(letter).count()), [2, 2]);

    board["rules"] = json!([{ "kind": "even", "cells": [0, 1] }]);
    let picture = studio.draw(&board);
    assert!(picture.says("r1c1 r1c2 r4c3 r4c4: these cells make one region."));
    assert!(picture.says("the same small letter (a)"));
}

#[test]
fn the_layers_cover_the_board_and_its_margin() {
    let daemon = start(&[]);
    let sandwich = json!([{ "kind": "sandwich", "cells": [0, 1, 2, 3, 4, 5, 6, 7, 8] }]);
    for (board, margin, view) in [
        (json!({ "cells": ".".repeat(625) }), 0.0, "0 0 1000 1000"),
        (json!({ "cells": ".".repeat(36), "boxRows": 3, "boxCols": 2 }), 0.0, "0 0 240 240"),
        (ruled(sandwich), 0.9, "-36 -36 432 432"),
    ] {
        let answer = call(&daemon, DRAW, &[], &board).json();
        assert_eq!(answer["margin"], margin);
        for layer in ["under", "over"] {
            assert_eq!(between(answer[layer].as_str().unwrap(), "viewBox=\"", "\""), Some(view));
        }
    }
}

#[test]
fn a_drawing_has_the_checks_of_any_call() {
    let secrets = Secrets::new();
    let clients = "[[client]]\nname = \"shop\"\ntokens = [\"sesame\"]";
    fs::write(secrets.path("clients"), clients).unwrap();
    let daemon = Daemon::spawn(secrets.command("serve --clients-file=clients").arg(LISTEN));
    let board = json!({ "cells": EASY });
    call(&daemon, DRAW, &[], &board).assert_error(401, "unauthenticated", "needs a token");

    let draw = |board| call(&daemon, DRAW, &["authorization: Bearer sesame"], &board);
    assert_eq!(draw(board).json()["legend"], json!([]));
    draw(json!({ "cells": "123" })).assert_error(400, "invalid_argument", "3 cells");
    draw(easy()).assert_error(400, "invalid_argument", "not a Board in JSON");
    let off_board = ruled(json!([{ "kind": "odd", "cells": [81] }]));
    draw(off_board).assert_error(400, "invalid_argument", "rules[0]");
    draw(json!({ "id": "x".repeat(64 << 10) })).assert_error(429, "resource_exhausted", DRAW);
    let form = Socket::open(&daemon).post(DRAW, &["content-type: text/plain"], "{}").answer();
    assert_eq!(form.status, 415);
    assert_eq!(Socket::open(&daemon).head("GET", DRAW, &[]).answer().status, 405);
}
