(* Deciding facts about concrete matrices, for the examples. A matrix         *)
(* expression is read as a table, and the table is computed.                  *)
(*                                                                            *)
(*            reads A f == the matrix A is the grid f                         *)
(*        literal rows == the grid of these natural numbers, in GF(31)        *)
(*   sample seed, sample_mx, sample_forms == entries with no pattern          *)
(*   by_tables == a tactic for A = B, A \in unitmx and accepts_mx s A         *)
From Oilproof Require Import prelude table eliminate solver system.
From Oilproof Require Import quadratic recovery.
From Oilproof Require uov rainbow.

Section Reads.
Variable F : fieldType.
Implicit Types f g : grid F.

Inductive reads m n (A : 'M[F]_(m, n)) f : Prop := Reads of A = mx m n f.

Lemma reads_eq m n (A B : 'M_(m, n)) f : A = B -> reads B f -> reads A f.
Proof. by move->. Qed.

Lemma reads0 m n : reads (0 : 'M_(m, n)) (fun _ _ => 0).
Proof. by split; apply/matrixP => i j; rewrite !mxE. Qed.

Lemma reads1 n : reads (1%:M : 'M_n) identity.
Proof. by split; rewrite mx_identity. Qed.

Lemma reads_delta n (k : 'I_n) : reads (delta_mx k 0 : 'cV_n) (fun i _ => (i == k)%:R).
Proof. by split; apply/colP => i; rewrite !mxE andbT. Qed.

Section Operations.
Variables (m n p : nat) (A : 'M[F]_(m, n)) (f g : grid F).
Hypothesis Af : reads A f.

Lemma readsN : reads (- A) (negate f).
Proof. by case: Af => ->; split; rewrite mx_negate. Qed.

Lemma readsT : reads A^T (transpose f).
Proof. by case: Af => ->; split; rewrite mx_transpose. Qed.

Lemma readsD B : reads B g -> reads (A + B) (plus f g).
Proof. by case: Af => -> [->]; split; rewrite mx_plus. Qed.

Lemma readsM (B : 'M_(n, p)) : reads B g -> reads (A *m B) (product m n p f g).
Proof. by case: Af => -> [->]; split; rewrite mx_product. Qed.

Lemma reads_row (B : 'M_(m, p)) : reads B g -> reads (row_mx A B) (beside n f g).
Proof. by case: Af => -> [->]; split; rewrite mx_beside. Qed.

Lemma reads_col (B : 'M_(p, n)) : reads B g -> reads (col_mx A B) (above m f g).
Proof. by case: Af => -> [->]; split; rewrite mx_above. Qed.

Lemma equal_tables B : reads B g ->
  rows (tabulate m n f) == rows (tabulate m n g) -> A = B.
Proof.
case: Af => -> [->] /eqP/(congr1 (fun r => mx m n (Table r))).
by rewrite !mx_tabulate.
Qed.

End Operations.

Lemma reads_up m n p (A : 'M_(m + n, p)) f : reads A f -> reads (usubmx A) f.
Proof. by case=> ->; split; rewrite mx_col col_mxKu. Qed.

Lemma reads_down m n p (A : 'M_(m + n, p)) f :
  reads A f -> reads (dsubmx A) (shift m 0 f).
Proof. by case=> ->; split; rewrite mx_col col_mxKd. Qed.

Lemma reads_columns0 n (w : 'I_0 -> 'cV_n) : reads (columns w) (fun _ _ => 0).
Proof. by split; apply/matrixP => i []. Qed.

Lemma reads_columns n k (w : 'I_k.+1 -> 'cV_n) f g :
  reads (w ord0) f -> reads (columns (fun i => w (lift ord0 i))) g ->
  reads (columns w) (beside 1 f g).
Proof.
case=> w0 [/matrixP rest]; split; apply/matrixP => i j; rewrite !mxE /beside.
case: (unliftP ord0 j) => [l|] ->; last by rewrite w0 mxE.
by have := rest i l; rewrite lift0 subn1 !mxE.
Qed.

Definition family m a b (q : nat -> grid F) : forms F m a b := fun k => mx a b (q k).

Lemma reads_contract m a b q x f : reads x f ->
  reads (contract (@family m a b q) x) (fun k j => sum a (fun i => f i 0%N * q k i j)).
Proof.
case=> ->; split; apply/matrixP => k j; rewrite !mxE sumE.
by apply: eq_bigr => i _; rewrite !mxE.
Qed.

Definition evaluates m n (P : forms F m n n) (p : grid F -> grid F) :=
  forall x f, reads x f -> reads (public_map P x) (p f).

Definition polar m n (p : grid F -> grid F) f := tabulate m n (fun k j =>
  let e i _ := (i == j)%:R in minus (minus (p (plus f e)) (p e)) (p f) k 0%N).

Lemma reads_differential m n (P : forms F m n n) p x f :
  evaluates P p -> reads x f -> reads (differential P x) (polar m n p (tabulate n 1 f)).
Proof.
move=> Pp [xE]; have xf : reads x (tabulate n 1 f) by split; rewrite mx_tabulate.
split; rewrite mx_tabulate //; apply/matrixP => k j; have e := reads_delta j.
have /colP/(_ k) := differentialE P x (delta_mx j 0).
rewrite -colE [LHS]mxE => ->.
case: (Pp _ _ (readsD xf e)) (Pp _ _ e) (Pp _ _ xf) => -> [->] [->].
by rewrite !mxE.
Qed.

Lemma accepts_table s n (L : 'M_n) f : reads L f ->
  (lead s <= n)%N && (factor (depth s) (lead s) n f).1 -> accepts_mx s L.
Proof. by case=> -> /andP[fits]; rewrite accepts_mxE ?factor_flag. Qed.

Lemma unit_table n (L : 'M_n) f : reads L f -> (factor 0 0 n f).1 -> L \in unitmx.
Proof. by case=> ->; rewrite factor_flag // => /accepts_unit. Qed.

Lemma reads_inverse n (L : 'M_n) f :
  reads L f -> (invert 0 0 n f).1 -> reads (invmx L) (invert 0 0 n f).2.
Proof. by case=> -> ok; split; rewrite invert_correct. Qed.

Lemma solve_mxE s n (L : 'M[F]_n) y : (lead s <= n)%N -> accepts_mx s L ->
  (solve_mx s L y).2 = invmx L *m y.
Proof. by move=> fits ok; rewrite [LHS]solveE // !cellK. Qed.

Lemma rank_rows m n (A : 'M[F]_(m, n)) : A *m A^T \in unitmx -> \rank A = m.
Proof.
by move/mulmxV; rewrite -mulmxA => AB; apply/eqP/row_freeP; eexists; apply: AB.
Qed.

Lemma rank_columns m n (A : 'M[F]_(m, n)) : A^T *m A \in unitmx -> \rank A = n.
Proof. by rewrite -{2}[A]trmxK -mxrank_tr => /rank_rows. Qed.

Lemma uov_central v o (Q : uov.central F v o) z :
  let system := uov.substitute Q (usubmx z) in
  public_map (uov.central_map Q) z = system.1 + system.2 *m dsubmx z.
Proof. by cbv zeta; rewrite -uov.substitute_affine vsubmxK. Qed.

Lemma rainbow_central v o1 o2 (Q : rainbow.central F v o1 o2) z :
  let x1 := dsubmx (usubmx z) in
  let system := rainbow.substitute Q (usubmx (usubmx z)) in
  let two := rainbow.second Q system.2 x1 in
  public_map (rainbow.central_map Q) z =
  col_mx (system.1.1 + system.1.2 *m x1) (two.1 + two.2 *m dsubmx z).
Proof. by cbv zeta; rewrite -rainbow.substitute_affine !vsubmxK. Qed.

End Reads.

Ltac read :=
  lazymatch goal with |- reads ?A ?f =>
  lazymatch A with
  | mx _ _ _ => eapply Reads; reflexivity
  | 0 => eapply reads0
  | 1%:M => eapply reads1
  | delta_mx _ _ => eapply reads_delta
  | - _ => eapply readsN; read
  | _^T => eapply readsT; read
  | _ + _ => eapply readsD; read
  | _ *m _ => eapply readsM; read
  | row_mx _ _ => eapply reads_row; read
  | col_mx _ _ => eapply reads_col; read
  | usubmx _ => eapply reads_up; read
  | dsubmx _ => eapply reads_down; read
  | invmx _ => eapply reads_inverse; [read | by vm_compute]
  | @columns _ _ ?k _ =>
      lazymatch eval compute in k with
      | O => eapply reads_columns0
      | _ => eapply reads_columns; read
      end
  | contract _ _ => eapply reads_contract; read
  | differential _ _ =>
      eapply reads_differential; [intros ? ? ?; read | read]
  | public_map (uov.public_key _ _) _ =>
      eapply reads_eq; [eapply uov.public_key_composes | read]
  | public_map (rainbow.public_key _ _) _ =>
      eapply reads_eq; [eapply rainbow.public_key_composes | read]
  | public_map (uov.central_map _) _ => eapply reads_eq; [eapply uov_central | read]
  | public_map (rainbow.central_map _) _ =>
      eapply reads_eq; [eapply rainbow_central | read]
  | (solve_mx _ _ _).2 =>
      eapply reads_eq;
        [eapply solve_mxE; [by [] | eapply accepts_table; [read | by vm_compute]] | read]
  | (fun _ => _) _ => let B := eval cbv beta in A in change (reads B f); read
  | _ =>
      tryif is_var A then eassumption else
      tryif (let B := eval red in A in change (reads B f)) then read
      else fail "cannot read" A
  end end.

Ltac by_tables :=
  lazymatch goal with
  | |- is_true (accepts_mx _ _) => eapply accepts_table; [read | by vm_compute]
  | |- is_true (_ \in unitmx) => eapply unit_table; [read | by vm_compute]
  | |- _ = _ => eapply equal_tables; [read | read | by vm_compute]
  end.

(* An odd characteristic, so that every sign matters. *)
Definition gf31 := [the fieldType of 'F_31 : Type].

Definition literal (rows : seq (seq nat)) : grid gf31 :=
  fun i j => (nth 0%N (nth [::] rows i) j)%:R.

(* Arbitrary. A lookup keeps the examples quick. *)
Definition noise :=
  [:: 14; 15; 30; 3; 4; 27; 17; 1; 7; 15; 26; 12; 2; 21; 27; 2; 2; 26; 10; 9;
      7; 8; 6; 6; 10; 27; 20; 4; 18; 13; 28; 23; 7; 19; 2; 6; 28]%N.
Definition sample (seed : nat) : grid gf31 :=
  fun i j => inZp (nth 0%N noise ((3 * seed + 5 * i + j + i * j) %% 37)).
Definition sample_mx {m n} seed := mx m n (sample seed).
Definition sample_forms {m a b} seed := @family _ m a b (fun k => sample (seed + 11 * k)).
