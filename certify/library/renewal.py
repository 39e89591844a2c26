"""Keep each entry that still checks, and search for the others."""

import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache

from certify.errors import Failure, InputError, ProofError, suggestion
from certify.kernel.errors import RuleError
from certify.kernel.theorem import Theorem, given
from certify.library import entries, format
from certify.library.checking import Library, Outcome, why_missing
from certify.library.entries import FAULTS, Names, RejectionError
from certify.library.expectations import expected, readable
from certify.library.folders import Folder
from certify.library.format import Entry
from certify.library.modules import LEMMAS, Item, Module
from certify.library.shortening import shorten
from certify.syntax import blocks, parser
from certify.syntax.declarations import Assertion

FAILED = "failed"  # the kind of premise under which a theorem that failed is lent to later proofs
_WORD = re.compile(r"[a-z0-9]+(?:[.-][a-z0-9]+)+")
_AUTOMATIC = re.compile(r"^\s+automatic\b", re.MULTILINE)


def failed_under(theorem: Theorem) -> list[str]:
    return sorted(premise.name for premise in theorem.rests_on if premise.kind == FAILED)


def named_in(item: Item) -> list[Item]:
    """The certificates whose IDs stand in the proof of `item`."""
    words = dict.fromkeys(_WORD.findall(blocks.normalise(item.block.proof)))
    return list(filter(None, map(item.module.folder.claim, words)))


def _leads_to(lemmas: set[Item], item: Item) -> bool:
    """Whether the written proofs of these lemmas cite `item`, directly or not."""
    pending = list(lemmas)
    while pending and item not in lemmas:
        new = set(named_in(pending.pop())) - lemmas
        lemmas |= new
        pending += new
    return item in lemmas


def out_of_reach(item: Item, lemma: Item) -> str | None:
    """Why the proof of `item` may not cite `lemma`, if it may not."""
    if lemma is item:
        return f"{lemma.name} is the theorem being proved"
    if lemma.module is item.module and lemma.block.line > item.block.line:
        return f"{lemma.name} comes later in this file, at line {lemma.block.line}"
    if lemma.module is not item.module and item.module in lemma.module.imports:
        return f"{lemma.name} stands in {lemma.module.file}, which imports this file"
    return None


class Renewal(Library):
    """A library that mends the entries of the `writable` folders as it meets them, in memory.

    A theorem that fails is lent to later proofs all the same, so that their own failing steps are found too.
    """

    def __init__(self, writable: Collection[Folder], wanted: Collection[Item], *, force: bool) -> None:
        super().__init__(next(iter(writable)))
        self._writable, self._wanted, self._forced = writable, wanted, wanted if force else ()
        self.renewed: dict[Module, dict[Item, bytes]] = {}
        self.seconds: dict[Item, float] = {}  # of processor time, without that of the lemmas
        self.steps: dict[Item, int] = {}
        self._accounted = 0.0
        self.automatic_in = cache(_automatic_in)

    def settled(self) -> dict[Item, Outcome]:
        """The outcomes that were found here, and not taken over."""
        return {item: self._outcomes[item] for item in self.seconds}

    def take_over(self, earlier: "Renewal") -> None:
        """Start from all that checked in an earlier run on these folders, unless some of it is wanted anew."""
        for item, (theorem, fault, _) in earlier.settled().items():
            if fault or (theorem and failed_under(theorem)):
                del earlier._outcomes[item]
        if not any(item in earlier._outcomes for item in self._wanted):
            self._outcomes = earlier._outcomes

    def _peek(self, item: Item) -> Entry | None:
        """The old entry, if it is worth trying."""
        if item.module.folder not in self._writable:
            return super()._peek(item)
        entry = None if item in self._forced else super()._peek(item)
        if entry is None or entry.digest != entries.digest(item.block.proof):
            return None
        # The provers may have drawn on another file, which has since come to rest on this theorem.
        cited = filter(None, map(item.module.folder.claim, entries.cited(entry)))
        far = {lemma for lemma in cited if lemma.module is not item.module and lemma.module not in item.module.imports}
        return None if far and _leads_to(far.difference(named_in(item)), item) else entry

    def _needs(self, item: Item, entry: Entry | None) -> Iterator[Item]:
        if entry is None and item.module.folder in self._writable:
            return (lemma for lemma in named_in(item) if not out_of_reach(item, lemma))
        return super()._needs(item, entry)

    def _attempt(self, item: Item, entry: Entry | None) -> Outcome:
        start = time.process_time() - self._accounted
        outcome = super()._attempt(item, entry)
        self.seconds[item] = time.process_time() - self._accounted - start
        self._accounted += self.seconds[item]
        if outcome.fault and item.kind == "theorem" and item.expected:
            return Outcome(given(FAILED, item.name, item.expected.parts[0]), outcome.fault)
        return outcome

    def _settle(self, item: Item, entry: Entry | None) -> Outcome:
        if item.module.folder not in self._writable:
            return super()._settle(item, entry)
        header, parts = expected(item)
        if entry is not None:
            with suppress(*FAULTS):
                if item not in self._wanted or readable(item, entry.statement):
                    return self._accept(item, entry, new=False)
                entry.statement = header.statement
                return self._accept(item, entry, new=True)
        proof = shorten(self._search(item)) if item.kind == "theorem" else None
        entry = Entry(header.kind, header.statement, header.digest, position=header.position)
        if item.kind in LEMMAS:
            item.statement()  # gives the bound variables their written names again
        return self._accept(item, entries.encode(entry, parts, proof, Names(item.module, item.block.line)), new=True)

    def _accept(self, item: Item, entry: Entry, *, new: bool) -> Outcome:
        outcome = self.verify(item, entry)
        self.steps[item] = len(entry.steps)
        if new:
            self.renewed.setdefault(item.module, {})[item] = format.encode_entry(entry)
        return outcome

    def _search(self, item: Item) -> Theorem:
        """A proof that rests on no failed lemma, if there is one; the provers may have picked one up unasked."""
        proof = self._prove(item, Lemmas(self, item, sound_only=False))
        named = [self._outcomes[lemma].theorem for lemma in named_in(item) if lemma in self._outcomes]
        if failed_under(proof) and not any(lemma and failed_under(lemma) for lemma in named):
            with suppress(ProofError):
                return self._prove(item, Lemmas(self, item, sound_only=True))
        return proof

    def _prove(self, item: Item, lemmas: "Lemmas") -> Theorem:
        from certify.provers.elaborate import prove_theorem

        steps, file, line = parser.parse_proof(item.block), item.module.file, item.block.line
        try:
            return prove_theorem(item.statement(), steps, item.scope(), lemmas, file, line)
        except (InputError, ProofError, RecursionError, MemoryError):
            raise
        except Exception:  # the provers are not trusted, and one that breaks must not cost the other theorems
            import traceback

            trace = traceback.format_exc(limit=-8).rstrip()
            raise ProofError([Failure(file, line, f"a prover broke, which is a bug in certify:\n{trace}")]) from None


class Lemmas:
    """What the proof of one theorem may cite. If `sound_only`, that leaves out all that rests on a failed theorem."""

    def __init__(self, library: Renewal, item: Item, *, sound_only: bool) -> None:
        self._library, self._item, self._sound_only = library, item, sound_only
        self._found: dict[str, Theorem | str] = {}

    def theorem(self, id: str) -> Theorem:
        if id not in self._found:
            self._found[id] = self._find(id)
        found = self._found[id]
        if isinstance(found, str):
            from certify.provers.search import MissingLemmaError

            raise MissingLemmaError(found)
        return found

    def _find(self, id: str) -> Theorem | str:
        folder = self._item.module.folder
        lemma = folder.claim(id)
        if lemma is None:
            return f"there is no certificate {id}{suggestion(id, folder.ids()) if id in self._item.block.proof else ''}"
        if reason := out_of_reach(self._item, lemma):
            return reason
        try:
            theorem = self._library.lemma(folder, id)
        except (RuleError, RejectionError) as error:
            return why_missing(error)
        return f"{id} rests on a theorem that failed" if self._sound_only and failed_under(theorem) else theorem

    def automatic(self) -> list[tuple[str, tuple[str, ...]]]:
        """The ID and the `automatic` words of each such lemma that is imported, or stands above the theorem."""
        module, line = self._item.module, self._item.block.line
        found = [pair for imported in module.imports for pair in self._library.automatic_in(imported)]
        found += [(lemma, words) for lemma, words in self._library.automatic_in(module) if lemma.block.line < line]
        return [(lemma.name, words) for lemma, words in found]


def _automatic_in(module: Module) -> list[tuple[Item, tuple[str, ...]]]:
    found = []
    for item in module.items:
        if _AUTOMATIC.search(item.block.header):
            with suppress(InputError):  # it is reported with its own file
                declaration = item.declaration()
                if isinstance(declaration, Assertion) and declaration.automatic is not None:
                    found.append((item, declaration.automatic))
    return found
