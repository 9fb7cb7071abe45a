//! gzip, zstd, xz and, in the command, bzip2, each with any number of concatenated members.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use lzma_rust2::{Action, Status, XzStream};
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// Decoders lose what they decoded in the call that fails, so they are asked for little at a time.
pub(super) const DECODER_STEP: usize = 4096;
/// A download is sometimes compressed twice; more layers than this are an attack.
const MOST_LAYERS: usize = 3;
const XZ_MEMORY_KB: u32 = 256 << 10;

/// Takes off every layer of compression, and names the outermost.
pub(super) fn unpack(mut reader: Box<dyn Read>) -> io::Result<(Box<dyn Read>, Option<&'static str>)> {
    let mut outermost = None;
    for _ in 0..MOST_LAYERS {
        let mut magic = Vec::new();
        reader.by_ref().take(6).read_to_end(&mut magic)?;
        let name = match magic[..] {
            [0x1f, 0x8b, ..] => "gzip",
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => "zstd",
            [0xfd, b'7', b'z', b'X', b'Z', 0] => "xz",
            #[cfg(feature = "bzip2")]
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A'] => "bzip2",
            _ => return Ok((Box::new(Cursor::new(magic).chain(reader)), outermost)),
        };
        let packed = BufReader::with_capacity(1 << 18, Cursor::new(magic).chain(reader));
        reader = match name {
            "gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            "zstd" => Box::new(Zstd { packed, decoder: FrameDecoder::new(), in_frame: false, failure: None }),
            #[cfg(feature = "bzip2")]
            "bzip2" => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            _ => Box::new(Xz { packed, decoder: XzStream::new_mem_limit(true, XZ_MEMORY_KB), has_ended: false }),
        };
        outermost = outermost.or(Some(name));
    }
    Ok((reader, outermost))
}

/// Fails at the end of `reader` unless what it gave has this CRC.
pub(super) fn checked(reader: Box<dyn Read>, expected: u32) -> Box<dyn Read> {
    struct Checked(flate2::CrcReader<Box<dyn Read>>, u32);
    impl Read for Checked {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            match self.0.read(buffer)? {
                0 if !buffer.is_empty() && self.0.crc().sum() != self.1 => Err(io::Error::other("wrong checksum")),
                count => Ok(count),
            }
        }
    }
    Box::new(Checked(flate2::CrcReader::new(reader), expected))
}

/// `lzma_rust2`'s own reader gives nothing of a chunk that is cut off, and a chunk can hold 2 MB of text.
struct Xz<R> {
    packed: R,
    decoder: XzStream,
    has_ended: bool,
}

impl<R: BufRead> Read for Xz<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // An error loses what the same call has decoded, so the end of the input is announced only once all is out.
        let mut action = Action::Run;
        while !self.has_ended && !buffer.is_empty() {
            let input = self.packed.fill_buf()?;
            let (is_dry, done) = (input.is_empty(), self.decoder.process(input, buffer, action)?);
            self.packed.consume(done.bytes_consumed);
            self.has_ended = done.status == Status::StreamEnd;
            if done.bytes_produced > 0 {
                return Ok(done.bytes_produced);
            } else if is_dry && action == Action::Finish && !self.has_ended {
                return Err(io::ErrorKind::UnexpectedEof.into());
            } else if is_dry {
                action = Action::Finish;
            }
        }
        Ok(0)
    }
}

/// `ruzstd`'s own reader stops after one frame, and loses its window when the input breaks off.
struct Zstd<R> {
    packed: R,
    decoder: FrameDecoder,
    in_frame: bool,
    /// A decoding error, which is held back until all that was decoded before it has been read.
    failure: Option<String>,
}

impl<R: BufRead> Read for Zstd<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.in_frame && self.decoder.can_collect() > 0 {
                return self.decoder.read(buffer);
            }
            if let Some(failure) = &self.failure {
                return Err(io::Error::other(failure.clone()));
            }
            if self.in_frame && self.decoder.is_finished() {
                self.in_frame = false;
                let stated = self.decoder.get_checksum_from_data();
                if stated.is_some() && stated != self.decoder.get_calculated_checksum() {
                    return Err(io::Error::other("wrong checksum"));
                }
            } else if self.in_frame {
                if let Err(error) = self.decoder.decode_blocks(&mut self.packed, BlockDecodingStrategy::UptoBlocks(1)) {
                    self.failure = Some(error.to_string());
                    // An empty last block and a checksum end the frame, which releases the window.
                    let _ = self.decoder.decode_blocks(&[1, 0, 0, 0, 0, 0, 0][..], BlockDecodingStrategy::All);
                }
            } else if self.packed.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                match self.decoder.reset(&mut self.packed) {
                    Ok(()) => self.in_frame = true,
                    Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                        length, ..
                    })) => {
                        io::copy(&mut self.packed.by_ref().take(length.into()), &mut io::sink())?;
                    }
                    Err(error) => return Err(io::Error::other(error.to_string())),
                }
            }
        }
    }
}
