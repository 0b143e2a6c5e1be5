//! Boards with regions and rules, through the commands.

use std::fs;

use futures_util::{StreamExt, stream::BoxStream};
use serde_json::{Value, json};
use sudokud::proto::{
    sudoku_service_server::{SudokuService, SudokuServiceServer},
    *,
};
use tonic::{Request, Response, Status, Streaming, transport::server::TcpIncoming};

use super::{Ended, run};
use crate::common::{boards::EASY, shared};

const EXAMPLES: &str = include_str!("../../examples/variants.jsonl");

fn solve(input: &str) -> Ended {
    run(&["solve", "--format=jsonl"], input)
}

/// What makes each board the puzzle that it is, and its solution.
fn puzzles(ended: &Ended) -> [Vec<String>; 6] {
    ["puzzle", "box_rows", "regions", "rules", "outcome", "solution"].map(|key| ended.column(key))
}

#[test]
fn the_examples_are_unique_and_their_results_read_back_and_validate() {
    let solved = solve(EXAMPLES);
    assert!(solved.column("outcome").iter().all(|outcome| outcome == "unique"), "{solved:?}");
    assert_eq!(solved.records().len(), EXAMPLES.lines().count());
    assert_eq!(puzzles(&solve(&solved.stdout)), puzzles(&solved));

    let judged = run(&["validate", "--format=jsonl"], &solved.stdout);
    assert_eq!((judged.status, judged.column("answer")), (0, solved.column("solution")));
    let explained = run(&["explain", "--format=jsonl"], EXAMPLES);
    assert_eq!(explained.column("cells"), solved.column("solution"));
}

#[test]
fn each_style_reads_back_unique_and_rates_as_it_was_asked() {
    let styles: [&[&str]; 5] = [
        &["--style=killer"],
        &["--style=killer", "--box=3x2", "--rule=diagonal"],
        &["--style=jigsaw", "--size=7"],
        &["--style=jigsaw", "--rule=diagonal"],
        &["--rule=diagonal,antidiagonal"],
    ];
    for (style, format) in styles.into_iter().flat_map(|it| [(it, "-fjsonl"), (it, "-fcsv")]) {
        let asked = ["generate", "--count=3", "--seed=1", "--difficulty=intermediate", format];
        let made = run(&[&asked, style].concat(), "");
        let solved = run(&["solve", "--rate", "--format=jsonl"], &made.stdout);
        assert_eq!(solved.column("difficulty"), ["intermediate"; 3], "{made:?} {solved:?}");
    }
    let rated = run(&["generate", "--style=killer", "--rate", "--count=3"], "");
    let solved = run(&["solve", "--rate", "--format=jsonl"], &rated.stdout);
    assert_eq!(rated.column("difficulty"), solved.column("difficulty"));

    run(&["generate", "--size=7"], "").assert_failed("no box makes a side of 7");
    run(&["generate", "--style=jigsaw", "--size=12"], "").assert_failed("from 4 to 9");
    run(&["generate", "--style=jigsaw", "--rule=windoku"], "").assert_failed("needs boxes");
    run(&["generate", "--style=killer", "--clues=9"], "").assert_failed("a killer has no clues");
}

#[test]
fn a_cage_that_is_off_by_one_is_a_suspect() {
    let mut killer = run(&["generate", "--style=killer", "--seed=1"], "").records().remove(0);
    killer["rules"][5]["value"] = json!(killer["rules"][5]["value"].as_u64().unwrap() + 1);
    let solved =
        run(&["solve", "--suspects", "--format=jsonl"], &killer.to_string()).records().remove(0);
    assert_eq!(solved["outcome"], "unsolvable");
    assert!(solved["suspect_rules"].as_array().unwrap().contains(&json!(5)), "{solved}");
    let clues = run(&["solve", "--suspects"], "11..............");
    assert!(clues.stdout.contains("conflict recursions=0 suspect_clues=r1c1,r1c2"), "{clues:?}");
}

#[test]
#[ignore = "needs the samples"]
fn grades_agree_with_solo_and_the_steps_solve_the_published_boards() {
    let explain = |folder: &str, name: &str| {
        let path = shared(folder).join(name).with_extension("jsonl");
        let explained = run(&["explain", "--format=jsonl", path.to_str().unwrap()], "");
        assert!(explained.column("ending").iter().all(|ending| ending == "solved"), "{name}");
        explained.column("id").into_iter().zip(explained.column("difficulty")).collect::<Vec<_>>()
    };
    let graded = explain("ratings", "variants_solo_graded");
    assert_eq!(graded.len(), 140);
    for (id, difficulty) in graded {
        let agreeing: &[&str] = match id.split('-').nth(1).unwrap() {
            "basic" => &["simple", "easy"],
            "intermediate" => &["simple", "easy", "intermediate"],
            _ => &["intermediate", "hard"],
        };
        assert!(agreeing.contains(&difficulty.as_str()), "{id} is {difficulty}");
    }
    for name in ["killer", "jigsaw", "diagonal_generated"] {
        assert!(!explain("variants", name).is_empty());
    }
}

#[test]
fn generated_puzzles_need_their_rule_which_jsonl_keeps() {
    let generate = ["generate", "--rule=anti_knight", "--box=3x2", "--count=3", "--seed=1"];
    let lines = run(&generate, "").stdout;
    let ruled = run(&["solve", "--format=jsonl", "--box=3x2", "--rule=anti_knight"], &lines);
    assert_eq!(ruled.column("outcome"), ["unique"; 3]);
    let plain = run(&["solve", "--format=jsonl", "--box=3x2"], &lines);
    assert_eq!(plain.column("outcome"), ["multiple"; 3]);
    let records = run(&[&generate[..], &["--format=jsonl"]].concat(), "").stdout;
    assert_eq!(puzzles(&solve(&records)), puzzles(&ruled));
    run(&["generate", "--rule=anti_king", "--box=2x2"], "").assert_failed("allow no grid");
    run(&["solve", "--rule=cage"], EASY).assert_failed("possible values: diagonal");
}

#[test]
fn rules_reach_their_board_in_every_layout() {
    // The first clue is a 5.
    let rules = r#"[{"kind":"even","cells":[0]}]"#;
    let bands: String = (0..81).map(|cell| char::from(b'a' + cell / 27 + cell % 3 * 3)).collect();
    let rows: String = (0..81).map(|cell| char::from(b'a' + cell / 9)).collect();
    let cases = [
        (format!(r#"{{"puzzle":"{EASY}","rules":{rules}}}"#), "conflict"),
        (format!(r#"[{{"rules":{rules},"game":{{"cells":"{EASY}"}}}}]"#), "conflict"),
        (format!(r#"{{"puzzle":"{EASY}","metadata":{{"rules":{rules}}}}}"#), "conflict"),
        (format!("puzzle,rules\n{EASY},\"{}\"\n", rules.replace('"', "\"\"")), "conflict"),
        (format!("id,regions,puzzle\n1,{bands},{EASY}\n"), "conflict"),
        (format!("{EASY}{rows}\n"), "multiple"),
    ];
    for (text, outcome) in cases {
        let solved = solve(&text);
        assert_eq!(solved.column("outcome"), [outcome], "{text}: {solved:?}");
    }
    let broken = run(&["validate", "--format=jsonl", "--rule=non_consecutive"], EASY);
    assert_eq!(broken.column("broken_rules"), ["[0]"]);
}

#[test]
fn rules_that_cannot_be_read_are_never_dropped() {
    let cases = [
        (r#""thermos":[[1,2]]"#, r#"the key "thermos" seems to hold rules"#),
        (r#""cages":[{"sum":3}]"#, "rules[0] (cage) has 0 cells"),
        (r#""thermometer":[{"lines":[["R1C1","R1C2"]]}]"#, "seems to hold rules"),
        (r#""anti_knight":true"#, "seems to hold rules"),
        (r#""rules":[{"kind":"lockout"}]"#, r#"rules[0]: "lockout" is not a known kind"#),
        (r#""rules":[{"kind":"cage","cells":[0],"sum":3}]"#, "rules[0]: unknown field `sum`"),
        (r#""rules":[{"kind":"odd","cells":[81]}]"#, "rules[0] (odd) has the cell 81"),
        (r#""regions":[0,1]"#, "regions has 2 numbers"),
    ];
    for (member, cause) in cases {
        let solved = solve(&format!(r#"{{"puzzle":"{EASY}",{member}}}"#));
        assert!(solved.status == 1 && solved.column("detail")[0].contains(cause), "{solved:?}");
        assert_ne!(solve(&solved.stdout).status, 0, "{member}");
    }
    let (rules, boards) =
        (r#""rules":[{"kind":"diagonal"}]"#, format!(r#""puzzles":["{EASY}","{EASY}"]"#));
    for text in [format!("{{{rules},{boards}}}"), format!("{{{boards},{rules}}}")] {
        solve(&text).assert_failed("rules stand beside several boards");
    }
    let worded = solve(&format!(r#"{{"puzzle":"{EASY}","rules":"Knights differ."}}"#));
    assert!(worded.status == 0 && worded.stderr.contains("not read, in: rules"), "{worded:?}");
}

/// An f-puzzles file of side 4 with one clue, and these other members.
fn fpuzzles(mut members: Value) -> Value {
    members["grid"] = json!(vec![vec![json!({}); 4]; 4]);
    members["grid"][0][1] = json!({ "value": 2, "given": true });
    members["grid"][0][2] = json!({ "value": 4 });
    members["size"] = json!(4);
    members
}

#[test]
fn fpuzzles_files_and_links_become_rules() {
    let file = fpuzzles(json!({
        "title": "Small",
        "diagonal+": true,
        "antiking": false,
        "arrow": [{ "cells": ["R1C4"], "lines": [["R1C4", "R2C4", "R3C3"]] }],
        "littlekillersum": [{ "cell": "R0C3", "cells": ["R1C2", "R2C1"], "value": "5" }],
        "maximum": [{ "cell": "R4C1" }, { "cell": "R4C2" }],
        "nonconsecutive": true,
        "ratio": [{ "cells": ["R1C1", "R1C2"] }],
        "sandwichsum": [{ "cell": "R0C2", "value": "0" }],
        "text": [{ "cells": ["R1C1"], "value": "?" }],
    }));
    let expected = json!([
        { "kind": "arrow", "cells": [3, 7, 10] },
        { "kind": "antidiagonal" },
        { "kind": "sum", "cells": [1, 4], "value": 5 },
        { "kind": "greater", "cells": [12, 8] },
        { "kind": "greater", "cells": [13, 9] },
        { "kind": "greater", "cells": [13, 14] },
        { "kind": "negative_consecutive" },
        { "kind": "double", "cells": [0, 1] },
        { "kind": "sandwich", "cells": [1, 5, 9, 13] },
    ]);
    let packed = lz_str::compress_to_base64(&file.to_string());
    let forms = [
        file.to_string(),
        format!("{file:#}"),
        format!("https://www.f-puzzles.com/?load={}", packed.replace('+', "%2B")),
        format!("https://sudokupad.app/fpuzzles{packed}?setting-nogrid=1"),
    ];
    for text in forms {
        let solved = solve(&text);
        let record = &solved.records()[0];
        assert_eq!((&record["rules"], &record["id"]), (&expected, &json!("Small")), "{text}");
        assert_eq!(record["puzzle"], ".2..............");
        assert!(solved.stderr.contains("not read, in: text"), "{solved:?}");
    }
}

#[test]
fn fpuzzles_rules_that_we_lack_are_refused_by_name() {
    let pair = ["R1C1", "R1C2"];
    let cases = [
        (json!({ "entropicline": [{ "lines": [pair] }] }), "needs a side that divides by 3"),
        (json!({ "zipper": true }), r#""zipper": this rule is not"#),
        (
            json!({ "arrow": [{ "cells": pair, "lines": [["R1C1"]] }] }),
            "must have a cell after them",
        ),
        (json!({ "ratio": [{ "cells": pair, "value": "3" }] }), "a ratio of 3"),
        (json!({ "killercage": [{ "cells": pair, "value": "<5" }] }), "not a whole number"),
        (json!({ "odd": [{ "cell": "R5C1" }] }), "R5C1 is off the board"),
    ];
    for (members, cause) in cases {
        let solved = solve(&fpuzzles(members).to_string());
        assert!(solved.status == 1 && solved.column("detail")[0].contains(cause), "{solved:?}");
    }
}

#[test]
#[ignore = "needs the samples"]
fn the_samples_give_their_expected_boards() {
    let board = |record: &Value, cells: &str| {
        let rules = record["rules"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|rule| ["kind", "cells", "value", "digits"].map(|key| rule[key].to_string()));
        let mut rules: Vec<_> = rules.collect();
        rules.sort();
        ([cells, "box_rows", "regions", "solution"].map(|key| record[key].clone()), rules)
    };
    let mut samples = 0;
    for path in fs::read_dir(shared("variants/formats")).unwrap().map(|it| it.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            continue;
        }
        let solved = solve(&fs::read_to_string(&path).unwrap());
        match fs::read_to_string(path.with_extension("expected.jsonl")) {
            Ok(expected) => {
                let expected = board(&expected.parse().unwrap(), "cells");
                assert_eq!(board(&solved.records()[0], "puzzle"), expected, "{path:?}");
                let mut warnings = solved.stderr.lines().filter(|line| line.contains("warning"));
                assert!(warnings.all(|line| line.ends_with("in: ruleset")), "{solved:?}");
            }
            Err(_) => assert!(solved.column("detail")[0].contains("lockout"), "{solved:?}"),
        }
        samples += 1;
    }
    assert_eq!(samples, 17);
}

/// Has the status of the first release, and fails any call that brings it work.
struct FirstRelease;

type Answers<T> = BoxStream<'static, Result<T, Status>>;
type Reply<T> = Result<Response<T>, Status>;

fn got_work<T>() -> Result<T, Status> {
    Err(Status::data_loss("the daemon was given work"))
}

#[tonic::async_trait]
impl SudokuService for FirstRelease {
    type SolveBatchStream = Answers<SolveBatchResponse>;
    type ValidateBatchStream = Answers<ValidateBatchResponse>;
    type GenerateStream = Answers<GenerateResponse>;

    async fn get_status(&self, _: Request<GetStatusRequest>) -> Reply<GetStatusResponse> {
        let limits = Some(Limits { max_message_bytes: 1 << 20, ..Limits::default() });
        Ok(Response::new(GetStatusResponse { limits, ..Default::default() }))
    }

    async fn solve_batch(
        &self,
        requests: Request<Streaming<SolveBatchRequest>>,
    ) -> Reply<Self::SolveBatchStream> {
        Ok(Response::new(requests.into_inner().skip(1).map(|_| got_work()).boxed()))
    }

    async fn validate_batch(
        &self,
        _: Request<Streaming<ValidateBatchRequest>>,
    ) -> Reply<Self::ValidateBatchStream> {
        got_work()
    }

    async fn validate(&self, _: Request<ValidateRequest>) -> Reply<ValidateResponse> {
        got_work()
    }

    async fn solve(&self, _: Request<SolveRequest>) -> Reply<SolveResponse> {
        got_work()
    }

    async fn solve_many(
        &self,
        _: Request<sudokud::proto::SolveManyRequest>,
    ) -> Reply<sudokud::proto::SolveManyResponse> {
        got_work()
    }

    async fn validate_many(
        &self,
        _: Request<sudokud::proto::ValidateManyRequest>,
    ) -> Reply<sudokud::proto::ValidateManyResponse> {
        got_work()
    }

    async fn parse(&self, _: Request<ParseRequest>) -> Reply<ParseResponse> {
        got_work()
    }

    async fn generate_many(
        &self,
        _: Request<sudokud::proto::GenerateManyRequest>,
    ) -> Reply<sudokud::proto::GenerateManyResponse> {
        got_work()
    }

    async fn explain(&self, _: Request<ExplainRequest>) -> Reply<ExplainResponse> {
        got_work()
    }

    async fn generate(&self, _: Request<GenerateRequest>) -> Reply<Self::GenerateStream> {
        got_work()
    }
}

#[test]
fn no_command_sends_a_rule_to_a_daemon_of_the_first_release() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _inside = runtime.enter();
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let server = format!("--server=http://{}", incoming.local_addr().unwrap());
    let service = SudokuServiceServer::new(FirstRelease);
    runtime.spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
    for command in ["solve", "validate", "explain", "generate"] {
        run(&[command, &server, "--rule=diagonal"], EASY).assert_failed("too old to know regions");
        run(&[command, &server], EASY).assert_failed("was given work");
    }
}
