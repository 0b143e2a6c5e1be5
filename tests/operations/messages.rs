//! Requests that are compressed, large or broken.

use bytes::Bytes;
use sudokud::proto::SolveOptions;
use tonic::{Code, codec::CompressionEncoding};

use crate::{
    common::{
        Daemon,
        boards::{EASY, shuffles},
        calls::{batch, messages, packed, try_batch, with_options},
        raw::{Connection, framed, framed_bytes},
    },
    support::*,
};

#[tokio::test]
async fn gzip_and_zstd_are_accepted_up_to_the_limit_on_what_they_unpack_to() {
    let daemon = Daemon::start(&["--max-message-bytes=100000"]);
    let boards = shuffles(EASY, 1000);
    for encoding in [CompressionEncoding::Gzip, CompressionEncoding::Zstd] {
        let mut client =
            daemon.client().await.send_compressed(encoding).accept_compressed(encoding);
        assert_serves(&mut client).await;
        let requests =
            vec![packed(&boards, (3, 3)), messages(&boards), packed(&[EASY; 2000], (3, 3))];
        let (results, status) = try_batch(&mut client, requests).await;
        assert_eq!(results.len(), 2000);
        assert_answered_in_order(&boards, &results);
        assert_status(
            &status.unwrap_err(),
            Code::ResourceExhausted,
            "(max_message_bytes) is 100000 bytes",
        );
    }
    assert_eq!(daemon.rejected("message_size"), 2.0);
}

#[tokio::test]
async fn an_unknown_encoding_or_method_is_unimplemented() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    let status =
        connection.unary("Solve", &[("grpc-encoding", "snappy")], &()).await.failure().await;
    assert_status(&status, Code::Unimplemented, "snappy");
    let status = connection.unary("Chosen", &[], &()).await.failure().await;
    assert_eq!(status.code(), Code::Unimplemented);
    assert_eq!(daemon.handled("unknown", "Unimplemented"), 1.0);
    assert!(!daemon.get("/metrics").contains("Chosen"), "a caller chooses no label");
}

#[tokio::test]
async fn replies_to_the_largest_requests_fit_a_default_client() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    assert_eq!(batch(&mut client, vec![packed(&[EASY; 51_781], (3, 3))]).await.len(), 51_781);

    let options =
        SolveOptions { solution_limit: 1001, extra_solution_limit: 1000, ..Default::default() };
    let empty = vec![".".repeat(81); 64];
    for request in [messages(&empty), packed(&empty, (3, 3))] {
        let results = batch(&mut client, vec![with_options(request, options)]).await;
        assert_eq!(
            results.iter().map(|result| result.extra_solutions.len()).sum::<usize>(),
            64_000
        );
    }
}

#[tokio::test]
async fn a_broken_message_fails_the_call_after_the_boards_before_it() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    let good = framed(&messages(&[EASY; 3]));
    let bad_utf8 = framed_bytes(&[0x12, 3, 0x0a, 1, 0xff]);
    let bad_flag = Bytes::from_static(&[7, 0, 0, 0, 0]);
    let bad_gzip = Bytes::from_static(&[1, 0, 0, 0, 2, b'n', b'o']);
    for (parts, code, words) in [
        ([bad_utf8, good.clone()], Code::InvalidArgument, "UTF-8"),
        ([bad_flag, good.clone()], Code::InvalidArgument, "compression flag"),
        ([bad_gzip, good.clone()], Code::InvalidArgument, "decompressing"),
        ([good.slice(..5), good.slice(5..50)], Code::InvalidArgument, "EOF"),
    ] {
        let mut stream = connection.call("SolveBatch", &[("grpc-encoding", "gzip")]).await;
        stream.send([good.clone(), parts.concat().into()].concat().into()).await;
        stream.end();
        let (results, status) = stream.results().await;
        assert_eq!(results.len(), 3, "{words}");
        assert_status(&status.unwrap_err(), code, words);
    }
    until_idle(&daemon).await;
    assert_eq!(daemon.handled("SolveBatch", "Internal"), 0.0, "no alert fires");
}
