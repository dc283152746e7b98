"""`oilproof attack`: recover a key from leaked data, and forge."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from oilproof import files, kinds, parameters
from oilproof.attacks import chances, counts, folder
from oilproof.attacks.flaws import Flaw
from oilproof.cli import attack_options as given
from oilproof.cli import messages, options
from oilproof.cli.file_plan import FilePlan
from oilproof.drbg import Drbg
from oilproof.errors import BadInput
from oilproof.key_files import read_key
from oilproof.outputs import Output
from oilproof.parameters import Scheme

if TYPE_CHECKING:
    from oilproof.attacks.demonstration import Outcome
    from oilproof.attacks.transcript import Transcript

# What one record of each attack is, if not a signature.
RECORDS = {"leak": "leak", "tokens": "token"}


@dataclass(frozen=True)
class _Setting:
    """What was asked for. The form and the flaw of a key that is not our victim's are unknown."""

    scheme: Scheme
    kind: str
    method: str
    key_form: str | None
    flaw: Flaw | None
    seed: int | str
    needed: int

    def title(self) -> str:
        form = f", {self.key_form} key" if self.key_form else ""
        own = (asdict(self.flaw or Flaw())).items()
        flaw = "".join(f", {k}{'' if value is True else f' {value}'}" for k, value in own if value)
        return (
            f"{self.scheme.name} ({self.scheme.status}): attack {self.kind}, "
            f"{self.method} method{form}{flaw}; seed {self.seed}"
        )

    def json(self) -> dict[str, object]:
        return {
            "scheme": self.scheme.name,
            "status": self.scheme.status,
            "attack": self.kind,
            "method": self.method,
            "key_form": self.key_form,
            "flaw": self.flaw and asdict(self.flaw),
            "needed": self.needed,
        } | options.citation(self.scheme, self.seed)


def command(
    kind: given.Kind,
    name: options.SchemeName,
    signatures: given.Count = None,
    key_form: given.KeyForm = None,
    method: given.Method = "minimal",
    elements: given.Elements = None,
    bits: given.Bits = None,
    weights: given.Weights = False,
    varying: given.Varying = False,
    noise: given.Noise = 0.0,
    wrong: given.Wrong = 0,
    fault: given.Fault = None,
    trials: given.Trials = None,
    table: given.Table = None,
    pk: given.OwnKey = None,
    transcript: given.OwnData = None,
    msg: given.Message = None,
    out: given.Out = None,
    own_sets: options.Parameters = None,
    seed: options.ExperimentSeed = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Recover a key and forge: status 0 if the verifier accepts the forgery, 1 if there is none.

    Without --pk, first make a victim and its transcript. docs/attacks.md defines the files.
    """
    scheme, (start, cited) = parameters.find(name), options.experiment_seed(seed)
    kind, method, key_form = kind.lower(), method.lower(), key_form and key_form.lower()
    counts.check(scheme, kind, method, key_form)
    lengths, counted = given.lengths(signatures, kind), bool(trials or table)
    flaw = Flaw(elements, bits, weights, varying, noise, wrong, fault and fault.lower())
    if transcript and not pk:
        raise BadInput("--transcript needs --pk, the public key that it belongs to")
    if pk and not transcript and kind != "public":
        raise BadInput(f"with --pk, the attack {kind} needs --transcript")
    if pk and flaw != Flaw():
        raise BadInput("the options of a leak or a fault describe a new victim: drop them, or --pk")
    if counted and (pk or out or msg):
        raise BadInput("--trials and --csv make many victims, and take no --pk, --msg or --out")
    if lengths[1:] and not counted:
        raise BadInput("a list of --signatures needs --trials")
    if lengths and wrong > lengths[0]:
        raise BadInput(f"--wrong is {wrong}, and --signatures only {lengths[0]}")
    if pk:
        needed = counts.needed(scheme, kind, method, key_form)
        setting = _Setting(scheme, kind, method, key_form, None, cited, needed)
    else:
        form, flaw = key_form or counts.own_form(scheme), flaw.settled(scheme, kind, method)
        needed = chances.enough(scheme, kind, method, form, flaw)
        setting = _Setting(scheme, kind, method, form, flaw, cited, needed)
    inputs = {"--pk": pk, "--transcript": transcript, "--msg": msg, "--parameters": own_sets}
    plan = FilePlan(inputs, force=force, as_json=as_json)
    if counted:
        output = plan.output("--csv", table, kinds.COUNTS) if table else None
        return _count(setting, lengths or [needed], trials or 1, start, output, as_json)
    results = out and _folder(out, inputs, plan, force)
    message = files.read_bytes(msg, messages.WHOLE_MESSAGE_LIMIT) if msg else None
    public_key = read_key(scheme, "public", pk) if pk else None
    outcome = _run(setting, public_key, transcript, next(iter(lengths), None), Drbg(start), message)
    if results and outcome.failure and results.holds_success():
        options.warn(f"nothing is written: {out} holds the result of an attack that succeeded")
    elif results:
        results.write(outcome)
    (_print_json if as_json else _print_text)(setting, outcome)
    if outcome.failure:
        raise typer.Exit(1)


def _run(
    setting: _Setting,
    pk: bytes | None,
    transcript: Path | None,
    count: int | None,
    rng: Drbg,
    message: bytes | None,
) -> "Outcome":
    from oilproof.attacks.demonstration import attack, demonstrate
    from oilproof.attacks.forgery import in_c
    from oilproof.attacks.victim import Victim
    from oilproof.native import Native

    scheme, kind = setting.scheme, setting.kind
    own_form = setting.key_form == counts.own_form(scheme)
    if pk is None and kind == "public" and own_form and in_c(scheme):
        # This victim never signs, and Sage would take far longer to make its key than to break it.
        pk, _ = Native(scheme).keygen(rng)
    if pk is None:
        victim = Victim(scheme, rng, setting.key_form, options.progress)
        return demonstrate(victim, kind, setting.method, rng, count, message, setting.flaw)
    seen = _transcript(scheme, kind, transcript, count)
    return attack(pk, seen, setting.method, rng, message, checked=True)


def _count(
    setting: _Setting,
    lengths: list[int],
    repeats: int,
    seed: bytes,
    output: Output | None,
    as_json: bool,
) -> None:
    from oilproof.attacks import trials

    s = setting
    with options.progress("attacks", repeats * len(lengths)) as step:
        rows = trials.run(
            s.scheme, s.kind, lengths, repeats, seed, s.method, s.key_form, s.flaw, step
        )
    if output:
        output.write(trials.as_csv(s.json(), rows))
    if as_json:
        summary = rows[-1] | {"forged": any(row["successes"] for row in rows)}
        options.print_json(s.json() | summary | {"confidence": trials.CONFIDENCE, "rows": rows})
    else:
        print(s.title())
        cells = [
            ["none" if x is None else x if isinstance(x, int) else f"{x:.4f}" for x in row.values()]
            for row in rows
        ]
        options.print_table(list(rows[0]), cells)
        print(f"Low and high bound the measured rate, at {trials.CONFIDENCE:.0%}.")
    if not any(row["successes"] for row in rows):
        raise typer.Exit(1)


def _transcript(scheme: Scheme, kind: str, path: Path | None, count: int | None) -> "Transcript":
    from oilproof.attacks.transcript import Transcript

    if path is None:
        return Transcript(scheme, kind)
    seen = Transcript.load(path)
    if seen.scheme != scheme:
        raise BadInput(f"{path} is a transcript of {seen.scheme.name}, not of {scheme.name}")
    if seen.kind != kind:
        raise BadInput(f"{path} is a transcript for the attack {seen.kind}, not for {kind}")
    if count is not None and count > len(seen.records):
        raise BadInput(f"--signatures is {count}, but {path} holds {len(seen.records)} records")
    return seen if count is None else seen.first(count)


def _folder(
    out: Path, inputs: dict[str, Path | None], plan: FilePlan, force: bool
) -> folder.Folder:
    """An input may be the folder's own file of the same name, which is then left as it is."""
    kept = []
    for name in folder.NAMES:
        path = inputs.get(f"--{name}")
        if path and path.resolve() == (out / name).resolve():
            kept.append(name)
        else:
            plan.reserve("--out", out / name)
    return folder.Folder(out, kept, force)


def _print_json(setting: _Setting, outcome: "Outcome") -> None:
    result = {
        "signatures": len(outcome.transcript.records),
        "transcripts": outcome.transcripts,
        "seconds": round(outcome.seconds, 3),
        "forged": outcome.failure is None,
        "failure": outcome.failure,
        "dropped": [index + 1 for index in outcome.dropped],
    }
    options.print_json(setting.json() | result)


def _print_text(setting: _Setting, outcome: "Outcome") -> None:
    from oilproof.attacks.forgery import judge

    count = len(outcome.transcript.records)
    data = f"{count or 'no'} {RECORDS.get(setting.kind, 'signature')}{'' if count == 1 else 's'}"
    print(setting.title())
    if outcome.transcripts > 1:
        print(f"This is transcript {outcome.transcripts}: the earlier ones did not give the key.")
    if outcome.failure is None:
        print(f"Recovered an equivalent key from the public key and {data}", end=" ")
        print(f"in {outcome.seconds:.2f} s.")
        if dropped := [index + 1 for index in outcome.dropped]:
            print(f"Dropped as wrong: record{'s' * bool(dropped[1:])} {options.some(dropped)}.")
        print(f"Forged a signature, and {judge(setting.scheme)} accepts it.")
    elif count < setting.needed:
        takes = f"where this method takes {setting.needed}"
        print(f"Not enough data: {data}, {takes} ({outcome.failure}).")
    else:
        print(f"No key from the public key and {data}: {outcome.failure}.")
