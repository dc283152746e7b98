(* The four binary fields of the kernels, so that the solvers can be run on   *)
(* bytes. An element is a number below the order, and addition is XOR.        *)
(*                                                                            *)
(*   gf16, gf256 == polynomials modulo x^4 + x + 1 and x^8 + x^4 + x^3 + x + 1 *)
(*   gf16_tower, gf256_tower == Rainbow's towers of quadratic extensions      *)
(*      of_number p k == the element k of the field that p presents           *)
(*                                                                            *)
(* Every non-zero element is a power of a generator, so the field laws follow *)
(* from laws about the generator alone. Those are checked on all pairs.       *)
From Coq Require Import NArith.
From Oilproof Require Import prelude.
From mathcomp Require Import path.

Section Numbers.
Local Open Scope N_scope.

Fixpoint polynomial_mul (degree modulus : N) (a : positive) b :=
  let shifted a :=
    let c := N.double (polynomial_mul degree modulus a b) in
    if N.testbit c degree then N.lxor c modulus else c in
  match a with xH => b | xO a => shifted a | xI a => N.lxor b (shifted a) end.

Definition polynomial degree modulus a b :=
  if a is Npos p then polynomial_mul degree modulus p b else 0.

(* Adjoin a root e of x^2 + x + c to a field whose elements have [bits] bits. *)
Definition extend (bits c : N) (mul : N -> N -> N) a b :=
  let mask := N.ones bits in
  let: (a0, a1) := (N.land a mask, N.shiftr a bits) in
  let: (b0, b1) := (N.land b mask, N.shiftr b bits) in
  let low := mul a0 b0 in
  N.lxor (N.lxor low (mul c (mul a1 b1)))
         (N.shiftl (N.lxor low (mul (N.lxor a0 a1) (N.lxor b0 b1))) bits).

Definition tower16 := extend 2 2 (polynomial 2 7).
Definition tower256 := extend 4 8 tower16.

End Numbers.

Definition numbers order := map bin_of_nat (iota 0 order).

Definition laws (order generator : N) (mul : N -> N -> N) :=
  let all_numbers := numbers order in
  let powers := traject (mul generator) 1%num order in
  all (fun a => let ga := mul generator a in
    [&& (a == 0%num) || (a \in powers) && has (fun b => mul b a == 1%num) all_numbers,
        mul 0%num a == 0%num, mul 1%num a == a &
        all (fun b => let ab := mul a b in
          [&& N.ltb (N.lxor a b) order, N.ltb ab order,
              mul generator (N.lxor a b) == N.lxor ga (mul generator b) &
              mul ga b == mul generator ab]) all_numbers]) all_numbers.

Record presentation := Presentation {
  order : N; generator : N; multiply : N -> N -> N;
  zero_fits : N.ltb 0 order; one_fits : N.ltb 1 order;
  generator_fits : N.ltb generator order;
  lawful : laws order generator multiply }.

Section Field.
Variable p : presentation.

Definition element := {k : N | N.ltb k (order p)}.
Implicit Types a b c : element.

Definition zero : element := exist _ 0%num (zero_fits p).
Definition one : element := exist _ 1%num (one_fits p).
Let g : element := exist _ (generator p) (generator_fits p).

Definition of_number k : element := odflt zero (insub_eq _ k).
Definition add a b := of_number (N.lxor (val a) (val b)).
Definition mul a b := of_number (multiply p (val a) (val b)).
Definition inverse a :=
  let undoes k := multiply p k (val a) == 1%num in
  if a == zero then zero else of_number (head 0%num (filter undoes (numbers (order p)))).

Lemma of_numberK k : N.ltb k (order p) -> val (of_number k) = k.
Proof. by move=> fits; rewrite /of_number insub_eqE insubT. Qed.

Lemma mem_numbers k n : (k \in numbers (nat_of_bin n)) = N.ltb k n.
Proof.
have binE (l : N) : l = N.to_nat l :> nat.
  case: l => //=; elim=> //= l ->; rewrite NatTrec.doubleE -addnn.
    by rewrite Pnat.Pos2Nat.inj_xI /= -plus_n_O.
  by rewrite Pnat.Pos2Nat.inj_xO /= -plus_n_O.
rewrite -{1}[k]nat_of_binK (mem_map (can_inj bin_of_natK)) mem_iota /= !binE.
by rewrite /N.ltb N2Nat.inj_compare; case: PeanoNat.Nat.compare_spec
  => [->|/ltP|/ltP/ltnW]; rewrite ?ltnn // leqNgt => /negPf.
Qed.

Let listed a : val a \in numbers (order p).
Proof. by rewrite mem_numbers; apply: (valP a). Qed.

Let law a := and4P (allP (lawful p) _ (listed a)).
Let pair_law a b :=
  let: And4 _ _ _ pairs := law a in and4P (allP pairs _ (listed b)).

Lemma val_add a b : val (add a b) = N.lxor (val a) (val b).
Proof. by case: (pair_law a b) => /of_numberK. Qed.

Lemma val_mul a b : val (mul a b) = multiply p (val a) (val b).
Proof. by case: (pair_law a b) => _ /of_numberK. Qed.

Fact addA : associative add.
Proof. by move=> a b c; apply: val_inj; rewrite !val_add N.lxor_assoc. Qed.
Fact addC : commutative add.
Proof. by move=> a b; rewrite /add N.lxor_comm. Qed.
Fact add0 : left_id zero add.
Proof. by move=> a; apply: val_inj; rewrite val_add. Qed.
Fact addN : left_inverse zero id add.
Proof. by move=> a; apply: val_inj; rewrite val_add N.lxor_nilpotent. Qed.

Fact mul0 a : mul zero a = zero.
Proof. by apply: val_inj; rewrite val_mul; case: (law a) => _ /eqP. Qed.
Fact mul1 : left_id one mul.
Proof. by move=> a; apply: val_inj; rewrite val_mul; case: (law a) => _ _ /eqP. Qed.

Let gD a b : mul g (add a b) = add (mul g a) (mul g b).
Proof.
by apply: val_inj; rewrite !(val_add, val_mul); case: (pair_law a b) => _ _ /eqP.
Qed.

Let gA a b : mul (mul g a) b = mul g (mul a b).
Proof. by apply: val_inj; rewrite !val_mul; case: (pair_law a b) => _ _ _ /eqP. Qed.

Let g0 : mul g zero = zero.
Proof. by rewrite -{1}(addN zero) gD addN. Qed.

Let powers_ind (P : element -> Prop) :
  P zero -> P one -> (forall a, P a -> P (mul g a)) -> forall a, P a.
Proof.
move=> P0 P1 Pg a; case: (law a) => /orP[/eqP a0|/andP[/trajectP[k _ aE] _]] _ _ _.
  by have -> : a = zero by apply: val_inj.
suff -> : a = iter k (mul g) one by elim: (k) => //= l /Pg.
by apply: val_inj; rewrite aE; elim: (k) => // l IH; rewrite !iterS val_mul IH.
Qed.

Fact mulA : associative mul.
Proof.
by move=> a b c; elim/powers_ind: a => [||a IH]; rewrite ?mul0 ?mul1 // !gA IH.
Qed.

Fact mulC : commutative mul.
Proof.
move=> a b; elim/powers_ind: a => [||a IH].
- by rewrite mul0; elim/powers_ind: b => [||b IH]; rewrite ?mul0 ?mul1 // gA -IH.
- by rewrite mul1; elim/powers_ind: b => [||b IH]; rewrite ?mul0 ?mul1 // gA -IH.
rewrite gA {}IH; elim/powers_ind: b => [||b IH]; rewrite ?mul0 ?mul1 //.
by rewrite !gA IH.
Qed.

Fact mulD : left_distributive mul add.
Proof.
move=> a b c; rewrite !(mulC _ c); elim/powers_ind: c => [||c IH].
- by rewrite !mul0 add0.
- by rewrite !mul1.
by rewrite !gA IH gD.
Qed.

Fact mulV a : a != zero -> mul (inverse a) a = one.
Proof.
rewrite /inverse => /negPf a0; rewrite a0; apply: val_inj; rewrite val_mul.
case: (law a) => /orP[|/andP[_]]; first by rewrite [_ == _]a0.
rewrite has_filter; set found := filter _ _ => some _ _ _.
have : head 0%num found \in found by case: (found) some => // k ks _; apply: mem_head.
by rewrite mem_filter mem_numbers => /andP[/eqP undoes /of_numberK->].
Qed.

End Field.

Fact gf16_laws : laws 16 2 (polynomial 4 19).
Proof. by vm_compute. Qed.
Fact gf256_laws : laws 256 3 (polynomial 8 283).
Proof. by vm_cast_no_check (erefl true). Qed.
Fact gf16_tower_laws : laws 16 4 tower16.
Proof. by vm_compute. Qed.
Fact gf256_tower_laws : laws 256 18 tower256.
Proof. by vm_cast_no_check (erefl true). Qed.

Definition gf16 := @Presentation 16 2 _ isT isT isT gf16_laws.
Definition gf256 := @Presentation 256 3 _ isT isT isT gf256_laws.
Definition gf16_tower := @Presentation 16 4 _ isT isT isT gf16_tower_laws.
Definition gf256_tower := @Presentation 256 18 _ isT isT isT gf256_tower_laws.
