//! The protobuf codec, which screens a request before it spends memory on it.

use std::marker::PhantomData;

use bytes::Buf;
use prost::{
    EncodeError, Message,
    encoding::{DecodeContext, decode_key, skip_field},
};
use tonic::{
    Code, Status,
    codec::{self, DecodeBuf, EncodeBuf},
};

use super::{packed, proto};

/// An empty board is 2 bytes on the wire and over 80 in memory, so size alone is no bound.
pub(crate) const MAX_BOARDS_PER_MESSAGE: usize = 16_384;

/// The field number of `SolveBatchRequest.boards`.
const BOARDS_FIELD: u32 = 2;

/// A message that one side of a call receives.
pub(crate) trait Inbound: Message + Default + Send + 'static {
    /// The status for bytes that do not decode.
    const UNDECODABLE: Code = Code::InvalidArgument;

    fn screen(_encoded: &[u8]) -> Result<(), Status> {
        Ok(())
    }
}

/// A message that one side of a call sends.
pub(crate) trait Outbound: Message + Sized + Send + 'static {
    fn write(self, out: &mut EncodeBuf<'_>) -> Result<(), EncodeError> {
        self.encode(out)
    }
}

macro_rules! plain_calls {
    ($($request:ident -> $response:ident),*) => {$(
        impl Outbound for proto::$request {}
        impl Inbound for proto::$request {}
        impl Outbound for proto::$response {}
        impl Inbound for proto::$response {
            const UNDECODABLE: Code = Code::Internal;
        }
    )*};
}

plain_calls!(
    ValidateRequest -> ValidateResponse,
    SolveRequest -> SolveResponse,
    GetStatusRequest -> GetStatusResponse,
    GenerateRequest -> GenerateResponse,
    ExplainRequest -> ExplainResponse
);

impl Outbound for proto::SolveBatchRequest {}

impl Inbound for proto::SolveBatchRequest {
    fn screen(mut encoded: &[u8]) -> Result<(), Status> {
        let mut boards = 0;
        // Decoding stops at the same fault as this loop, and reports it.
        while !encoded.is_empty()
            && let Ok((field, kind)) = decode_key(&mut encoded)
            && skip_field(kind, field, &mut encoded, DecodeContext::default()).is_ok()
        {
            boards += usize::from(field == BOARDS_FIELD);
        }
        if boards <= MAX_BOARDS_PER_MESSAGE {
            return Ok(());
        }
        Err(Status::resource_exhausted(format!(
            "{boards} boards in one request, but the limit (max_boards_per_message) is \
             {MAX_BOARDS_PER_MESSAGE}: split the request"
        )))
    }
}

impl Outbound for proto::SolveBatchResponse {
    fn write(mut self, out: &mut EncodeBuf<'_>) -> Result<(), EncodeError> {
        let columns = self.packed.take();
        self.encode(out)?;
        columns.map_or(Ok(()), |columns| packed::encode(columns, out))
    }
}

impl Inbound for proto::SolveBatchResponse {
    const UNDECODABLE: Code = Code::Internal;
}

/// Sends `T` and receives `U`. The generated stubs name this type.
#[derive(Default)]
pub(crate) struct Codec<T, U>(PhantomData<(T, U)>);

pub(crate) struct Encoder<T>(PhantomData<T>);

pub(crate) struct Decoder<U>(PhantomData<U>);

impl<T: Outbound, U: Inbound> codec::Codec for Codec<T, U> {
    type Encode = T;
    type Decode = U;
    type Encoder = Encoder<T>;
    type Decoder = Decoder<U>;

    fn encoder(&mut self) -> Self::Encoder {
        Encoder(PhantomData)
    }

    fn decoder(&mut self) -> Self::Decoder {
        Decoder(PhantomData)
    }
}

impl<T: Outbound> codec::Encoder for Encoder<T> {
    type Item = T;
    type Error = Status;

    fn encode(&mut self, message: T, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        message.write(out).map_err(|error| Status::internal(error.to_string()))
    }
}

impl<U: Inbound> codec::Decoder for Decoder<U> {
    type Item = U;
    type Error = Status;

    fn decode(&mut self, source: &mut DecodeBuf<'_>) -> Result<Option<U>, Status> {
        let encoded = source.copy_to_bytes(source.remaining());
        U::screen(&encoded)?;
        U::decode(encoded).map(Some).map_err(|error| Status::new(U::UNDECODABLE, error.to_string()))
    }
}
