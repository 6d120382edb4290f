"""One class for each other library, which holds a list of cards and a text. Each edit is one commit.

A card is a map with a list of tags. `exported` makes an edit and returns its updates, in the fastest way that the
package has.
"""
import json
import random

SCALARS = ["id", "title", "priority", "isDone"]


class LoroList:
    def __init__(self, number, saved=None):
        import loro
        self.loro, self.doc = loro, loro.LoroDoc()
        self.doc.peer_id = random.Random(number).getrandbits(64)
        if saved:
            self.doc.import_(saved)
        self.cards, self.typed = self.container(), self.doc.get_text("text")
        self.trivial_call = self.typed.is_empty

    def container(self):
        return self.doc.get_movable_list("cards")

    def new_map(self, at):
        return self.cards.insert_container(at, self.loro.LoroMap())

    def insert(self, at, cards):
        for offset, card in enumerate(cards, at):
            entry = self.new_map(offset)
            for key in SCALARS:
                entry.insert(key, card[key])
            tags = entry.insert_container("tags", self.loro.LoroList())
            for tag in card["tags"]:
                tags.push(tag)
        self.doc.commit()

    def remove(self, at):
        self.cards.delete(at, 1)
        self.doc.commit()

    def set(self, at, key, value):
        self.cards.get(at).container.insert(key, value)
        self.doc.commit()

    def move(self, at, to):
        self.cards.mov(at, to)
        self.doc.commit()

    def type(self, patches):
        for at, removed, inserted in patches:
            if removed:
                self.typed.delete(at, removed)
            if inserted:
                self.typed.insert(at, inserted)
        self.doc.commit()

    def values(self):
        return self.cards.get_deep_value()

    def text(self):
        return self.typed.to_string()

    def save(self):
        return self.doc.export(self.loro.ExportMode.Snapshot())

    def version(self):
        return self.doc.oplog_vv

    def since(self, version):
        return [self.doc.export(self.loro.ExportMode.Updates(version))]

    def exported(self, edit, arguments):
        version = self.doc.oplog_vv
        edit(*arguments)
        return self.since(version)

    def merge(self, updates):
        if len(updates) > 1:
            self.doc.import_batch(updates)
        else:
            self.doc.import_(updates[0])


class LoroTree(LoroList):
    """Only Loro's tree can move a card to another list, as Tidings can. It finds nodes by id, so their order is cached."""
    order = None

    def container(self):
        tree = self.doc.get_tree("cards")
        tree.enable_fractional_index(0)
        return tree

    def nodes(self):
        if self.order is None:
            self.order = self.cards.roots
        return self.order

    def new_map(self, at):
        nodes = self.nodes()
        nodes.insert(at, self.cards.create_at(at))
        return self.cards.get_meta(nodes[at])

    def remove(self, at):
        self.cards.delete(self.nodes().pop(at))
        self.doc.commit()

    def set(self, at, key, value):
        self.cards.get_meta(self.nodes()[at]).insert(key, value)
        self.doc.commit()

    def move(self, at, to):
        nodes = self.nodes()
        nodes.insert(to, nodes.pop(at))
        self.cards.mov_to(nodes[to], to)
        self.doc.commit()

    def values(self):
        return [node["meta"] for node in self.cards.get_value_with_meta()]

    def merge(self, updates):
        super().merge(updates)
        self.order = None


class Yrs:
    """Through pycrdt's native layer, with none of its Python wrappers. A move is a removal and an insertion."""

    def __init__(self, number, saved=None):
        from pycrdt._pycrdt import Doc
        self.doc = Doc(random.Random(number).getrandbits(32), None, None)
        self.trivial_call, self.subscription, self.updates = self.doc.client_id, None, []
        self.cards = self.within(self.doc.get_or_insert_array, "cards")
        self.typed = self.within(self.doc.get_or_insert_text, "text")
        if saved:
            self.merge([saved])

    def within(self, call, *arguments):
        transaction = self.doc.create_transaction()
        result = call(transaction, *arguments)
        transaction.drop()
        return result

    def add(self, transaction, at, card):
        entry = self.cards.insert_map_prelim(transaction, at)
        for key in SCALARS:
            entry.insert(transaction, key, card[key])
        tags = entry.insert_array_prelim(transaction, "tags")
        for offset, tag in enumerate(card["tags"]):
            tags.insert(transaction, offset, tag)

    def insert(self, at, cards):
        transaction = self.doc.create_transaction()
        for card in reversed(cards):
            self.add(transaction, at, card)
        transaction.commit()
        transaction.drop()

    def remove(self, at):
        transaction = self.doc.create_transaction()
        self.cards.remove_range(transaction, at, 1)
        transaction.commit()
        transaction.drop()

    def set(self, at, key, value):
        transaction = self.doc.create_transaction()
        self.cards.get(transaction, at).insert(transaction, key, value)
        transaction.commit()
        transaction.drop()

    def move(self, at, to):
        transaction = self.doc.create_transaction()
        card = json.loads(self.cards.get(transaction, at).to_json(transaction))
        self.cards.remove_range(transaction, at, 1)
        self.add(transaction, to, card)
        transaction.commit()
        transaction.drop()

    def type(self, patches):
        transaction = self.doc.create_transaction()
        for at, removed, inserted in patches:
            if removed:
                self.typed.remove_range(transaction, at, removed)
            if inserted:
                self.typed.insert(transaction, at, inserted)
        transaction.commit()
        transaction.drop()

    def values(self):
        return json.loads(self.within(self.cards.to_json))

    def text(self):
        return self.within(self.typed.get_string)

    def save(self):
        return self.since(b"\0")[0]

    def version(self):
        return self.within(self.doc.get_state)

    def since(self, version):
        return [self.within(self.doc.get_update, version)]

    def exported(self, edit, arguments):
        # `since` would repeat every deletion so far.
        if not self.subscription:
            self.subscription = self.doc.observe(lambda event: self.updates.append(event.update))
        self.updates = []
        edit(*arguments)
        return self.updates[:]

    def merge(self, updates):
        transaction = self.doc.create_transaction()
        for update in updates:
            self.doc.apply_update(transaction, update)
        transaction.commit()
        transaction.drop()


class Automerge:
    """A move is a removal and an insertion."""
    # All copies must share the change that makes the list and the text.
    empty = None

    def __init__(self, number, saved=None):
        from automerge import core
        self.core = core
        self.kinds = {int: core.ScalarType.Int, str: core.ScalarType.Str, bool: core.ScalarType.Boolean}
        if not Automerge.empty:
            first = core.Document(bytes(16))
            with first.transaction() as transaction:
                transaction.put_object(core.ROOT, "cards", core.ObjType.List)
                transaction.put_object(core.ROOT, "text", core.ObjType.Text)
            Automerge.empty = first.save()
        self.doc = core.Document.load(saved or Automerge.empty)
        self.doc.set_actor(random.Random(number).randbytes(16))
        self.cards, self.typed = (self.doc.get(core.ROOT, key)[1] for key in ["cards", "text"])
        self.trivial_call = self.doc.get_actor

    def add(self, transaction, at, card):
        entry = transaction.insert_object(self.cards, at, self.core.ObjType.Map)
        for key in SCALARS:
            transaction.put(entry, key, self.kinds[type(card[key])], card[key])
        tags = transaction.put_object(entry, "tags", self.core.ObjType.List)
        for offset, tag in enumerate(card["tags"]):
            transaction.insert(tags, offset, self.kinds[str], tag)

    def read(self, entry):
        card = {}
        for key, (value, inner) in zip(self.doc.keys(entry), self.doc.values(entry)):
            card[key] = value[1] if key in SCALARS else [tag[1] for tag, _ in self.doc.values(inner)]
        return card

    def insert(self, at, cards):
        with self.doc.transaction() as transaction:
            for offset, card in enumerate(cards, at):
                self.add(transaction, offset, card)

    def remove(self, at):
        with self.doc.transaction() as transaction:
            transaction.delete(self.cards, at)

    def set(self, at, key, value):
        with self.doc.transaction() as transaction:
            transaction.put(transaction.get(self.cards, at)[1], key, self.kinds[type(value)], value)

    def move(self, at, to):
        card = self.read(self.doc.get(self.cards, at)[1])
        with self.doc.transaction() as transaction:
            transaction.delete(self.cards, at)
            self.add(transaction, to, card)

    def type(self, patches):
        with self.doc.transaction() as transaction:
            for patch in patches:
                transaction.splice_text(self.typed, *patch)

    def values(self):
        return [self.read(entry) for _, entry in self.doc.values(self.cards)]

    def text(self):
        return self.doc.text(self.typed)

    def save(self):
        return self.doc.save()

    def version(self):
        return self.doc.get_heads()

    def since(self, version):
        return [change.raw_bytes for change in self.doc.get_changes(version)]

    def exported(self, edit, arguments):
        edit(*arguments)
        return [self.doc.get_last_local_change().raw_bytes]

    def merge(self, updates):
        # The package takes changes only in a sync message. This one has no heads, needs or haves.
        message = bytearray([0x42, 0, 0, 0])
        for number, content in [(len(updates), b"")] + [(len(update), update) for update in updates]:
            while number >= 0x80:
                message.append(0x80 | number % 0x80)
                number //= 0x80
            message.append(number)
            message += content
        self.doc.receive_sync_message(self.core.SyncState(), self.core.Message.decode(bytes(message)))


ALL = {"Loro list": LoroList, "Loro tree": LoroTree, "yrs": Yrs, "Automerge": Automerge}
